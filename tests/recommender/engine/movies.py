"""Catalogues written out film by film, for tests of content."""

import numpy as np
from hypothesis import strategies as st

from recommender.engine.content.model import fit_content
from recommender.engine.data import Feature, FeatureKind, History, Movies
from tests.recommender.engine.planted import training_data

REYNOLDS, NOLAN = 1, 2
ACTION = Feature(FeatureKind.GENRE, "Action")
WITH_REYNOLDS = Feature(FeatureKind.ACTOR, str(REYNOLDS))
BY_NOLAN = Feature(FeatureKind.DIRECTOR, str(NOLAN))


def movie(genres="", **facts):
    return {"genres": genres.split(), **facts}


def movies(movies, ids=None):
    """Unless given, titles have nothing in common and every other fact is unknown."""
    ids = np.arange(1, len(movies) + 1) if ids is None else np.array(ids)

    def each(name, default):
        return [facts.get(name, default) for facts in movies]

    return Movies(
        ids=ids.astype(np.int64),
        titles=[facts.get("title", f"F{number}") for facts, number in zip(movies, ids, strict=True)],
        years=np.array(each("year", np.nan), np.float32),
        runtimes=np.array(each("runtime", np.nan), np.float32),
        languages=each("language", ""),
        plots=each("plot", ""),
        genres=each("genres", []),
        keywords=each("keywords", []),
        leads=each("leads", []),
        cast=each("cast", []),
        directors=each("directors", []),
        fame=np.array(each("fame", 0), np.float32),
        reputations=np.array(each("reputation", np.nan), np.float32),
        series=each("series", ""),
        series_parts=np.array(each("part", 0), np.int32),
    )


def content_of(films, rows=()):
    return fit_content(training_data(movies(films), rows))


def video_shop():
    """Films 0-5 are action with Ryan Reynolds, 6-8 his comedies and 9-12 Nolan's; 120 others follow."""
    movies = [movie(f"Action {other}") for other in ("Comedy", "Thriller", "Sci-Fi", "Crime", "", "Horror")]
    movies += [movie("Comedy Romance") for _ in range(3)]
    for number, facts in enumerate(movies):
        facts.update(cast=[REYNOLDS, 100 + number, 200 + number], directors=[300 + number])
    movies += [movie("Thriller", cast=[400 + number], directors=[NOLAN]) for number in range(4)]
    genres = ["Drama", "Action", "Comedy", "Horror", "Romance", "Thriller"]
    movies += [
        movie(genres[number % 6], cast=[500 + number % 60, 600 + number], directors=[800 + number % 42])
        for number in range(120)
    ]
    return [facts | {"year": 1970 + number * 7 % 47} for number, facts in enumerate(movies)]


_people = st.lists(st.integers(1, 12), max_size=9)
any_movie = st.fixed_dictionaries(
    {},
    optional={
        "title": st.sampled_from(["Saga", "Saga 2", "Saga: Part III", "Saga Returns", "", "Été", "九"]),
        "genres": st.lists(st.sampled_from(["Action", "Drama", "Comédie"]), max_size=3),
        "cast": _people,
        "directors": _people.map(lambda people: people[:2]),
        "leads": _people.map(lambda people: list(dict.fromkeys(people[:2]))),
        "keywords": st.lists(st.sampled_from(["time loop", "gory"]), max_size=2),
        "year": st.integers(1890, 2030),
        "runtime": st.integers(1, 900),
        "language": st.sampled_from(["en", "fr"]),
        "plot": st.sampled_from(["heist heist heist", "a ghost plans a heist"]),
    },
)


@st.composite
def any_catalogue_and_history(draw):
    movies = draw(st.lists(any_movie, min_size=1, max_size=14))
    rated = draw(st.lists(st.integers(0, len(movies) - 1), unique=True))
    stars = [draw(st.sampled_from([0.5, 3, 3.5, 5])) for _ in rated]
    return movies, History(np.array(rated, np.int32), np.float32(stars), np.full(len(rated), np.nan))
