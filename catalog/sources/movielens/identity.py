"""Telling what a data set is from its contents: a MovieLens release, or more of one that is here already."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd
from django.core.exceptions import ValidationError

from catalog.models import DataSet, OutsideId, Rating
from catalog.models.fields import to_microseconds
from catalog.movies.dataset_ids import ItemIds
from catalog.movies.records import MovieRecord
from catalog.search.titles import title_key
from catalog.sources.movielens.ratings import UNDATED
from catalog.sources.movielens.reading import DataSetContents
from recsite.accounts.models import User

MOVIES_COMPARED, RATERS_COMPARED = 1000, 200
# Renumbering makes about half of all raters look like strangers, and a few back-dated rows must not.
MAX_STRANGERS, MAX_SHARE_OF_STRANGERS = 2, 0.2
# Films that have had these ids in every release since 1M. Only their titles tell a release from a
# data set that merely shares its layout.
LANDMARKS = {
    1: "Toy Story",
    2: "Jumanji",
    3: "Grumpier Old Men",
    6: "Heat",
    10: "GoldenEye",
    50: "The Usual Suspects",
    110: "Braveheart",
    296: "Pulp Fiction",
    318: "The Shawshank Redemption",
    356: "Forrest Gump",
    480: "Jurassic Park",
    593: "The Silence of the Lambs",
    858: "The Godfather",
    2571: "The Matrix",
    2959: "Fight Club",
    58559: "The Dark Knight",
    79132: "Inception",
    122904: "Deadpool",
}


def is_release(movies: dict[int, MovieRecord]) -> bool:
    return _agreement(LANDMARKS.items(), movies) > 0


def refuse_other_movies(dataset: DataSet, movies: dict[int, MovieRecord]) -> None:
    known = OutsideId.objects.filter(source=dataset.id_source).exclude(
        movie__edited_fields__icontains='"title"'
    )
    titles = [(int(value), title) for value, title in known.values_list("value", "movie__title")]
    if _agreement(titles[:: len(titles) // MOVIES_COMPARED + 1], movies) < 0:
        raise ValidationError(
            {"name": f"“{dataset}” names a data set whose ids are other films. Choose a name with --name."}
        )


def refuse_other_raters(name: str, contents: DataSetContents) -> None:
    """Editions of `ml-latest` share a name and film ids, but number their raters afresh."""
    known = list(User.objects.filter(dataset=name).values_list("rater_id", flat=True))
    if not known:
        return
    shared = np.intersect1d(known, pd.unique(contents.ratings.raters))
    raters = shared[:: len(shared) // RATERS_COMPARED + 1]
    offered = contents.ratings.take(np.isin(contents.ratings.raters, raters))
    movie_by_item = ItemIds.of(name).movie_by_item
    movie_ids = np.array([movie_by_item.get(item, 0) for item in contents.movies])[offered.movies]
    strangers = [
        _is_stranger(history, movie_ids[offered.raters == rater], offered.times[offered.raters == rater])
        for rater, history in _histories(name, raters.tolist()).items()
    ]
    if sum(strangers) > max(MAX_STRANGERS, MAX_SHARE_OF_STRANGERS * len(strangers)):
        raise ValidationError(
            {
                "name": f"“{name}” names a data set whose raters have the same numbers as these, but other "
                f"ratings. If this is another edition, choose a new name with --name. "
                f"If they are the same people, pass --name {name}."
            }
        )


def _histories(name: str, raters: list[int]) -> dict[int | None, dict[int, int]]:
    """Give each rater's times by movie id."""
    histories: dict[int | None, dict[int, int]] = defaultdict(dict)
    ratings = Rating.objects.filter(user__dataset=name, user__rater_id__in=raters)
    for rater, movie_id, rated_at in ratings.values_list("user__rater_id", "movie_id", "rated_at"):
        histories[rater][movie_id] = to_microseconds(rated_at) or UNDATED
    return histories


def _is_stranger(history: dict[int, int], movie_ids: np.ndarray, times: np.ndarray) -> bool:
    """The same person either repeats their past or only adds to its end."""
    past = (times < max(history.values())) | (times == UNDATED)
    repeated = np.isin(movie_ids, list(history)).sum()
    return 2 * repeated < min(past.sum(), len(history))


def _agreement(titles: Iterable[tuple[int, str]], movies: dict[int, MovieRecord]) -> int:
    """Count the ids that have the same title in `movies`, less those that have another."""
    return sum(
        1 if title_key(title) in map(title_key, [movies[at].title, *movies[at].other_titles]) else -1
        for at, title in titles
        if at in movies
    )
