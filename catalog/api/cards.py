"""A film as every list shows it."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Annotated, Literal, NotRequired

from django.urls import reverse
from rest_framework.request import Request
from typing_extensions import TypedDict

from catalog.covers.drawing import cover_version
from catalog.models import Movie
from catalog.ratings.lists import MovieMarks, read_marks


class MemberMarksJson(TypedDict):
    """What the member has said about a film."""

    stars: Annotated[float | None, "Null if they have not rated it, or gave only a quick answer."]
    verdict: Annotated[Literal["like", "dislike"] | None, "A quick answer, which has no stars."]
    on_watchlist: bool
    hidden: Literal["not_interested", "seen"] | None


class MovieBriefJson(TypedDict):
    """Enough of a film to name and picture it."""

    id: int
    title: str
    english_title: NotRequired[Annotated[str, "Given only where Accept-Language has changed `title`."]]
    year: int | None
    imdb_id: Annotated[str | None, "Such as tt0133093."]
    genres: list[str]
    cover_url: Annotated[str, "An image. Send the token too when it is on this site."]


class MovieCardJson(MovieBriefJson):
    runtime: Annotated[int | None, "In minutes."]
    language: str | None
    minimum_age: Annotated[int | None, "In years. Null if unknown."]
    age_model_labelled: Annotated[bool, "A language model recalled `minimum_age`, which may be wrong."]
    premise: Annotated[str | None, "The opening of the plot, in up to 200 characters."]
    average_stars: Annotated[float | None, "Null under five raters."]
    rating_count: Annotated[int | None, "Null under five raters."]
    private: Annotated[bool, "The member added it, and nobody else can see it."]
    mine: Annotated[MemberMarksJson | None, "Null for a visitor."]


@cache
def _movies_path() -> str:
    """Reversing an address for each film's cover would take longer than reading the films."""
    return reverse("api:movies")


def movie_briefs(request: Request, movies: Iterable[Movie]) -> list[MovieBriefJson]:
    movies_url = request.build_absolute_uri(_movies_path())
    return [
        {
            "id": movie.pk,
            "title": movie.local_title,
            **({"english_title": english} if (english := movie.english_title) else {}),  # type: ignore[typeddict-item]
            "year": movie.year,
            "imdb_id": movie.imdb_id or None,
            "genres": movie.local_genres,
            "cover_url": movie.poster_url or f"{movies_url}{movie.pk}/cover/?v={cover_version(movie)}",
        }
        for movie in movies
    ]


def movie_cards(request: Request, movies: Iterable[Movie], *, unmarked: bool = False) -> list[MovieCardJson]:
    """`unmarked` says that the member has not rated, saved or hidden any of them, which saves a query."""
    movies = list(movies)
    signed_in = request.user.is_authenticated
    marks = defaultdict(MovieMarks) if unmarked else read_marks(request.user, [movie.pk for movie in movies])
    return [
        {
            **brief,
            "runtime": movie.runtime,
            "language": movie.local_language or None,
            "minimum_age": movie.minimum_age,
            "age_model_labelled": movie.age_model_labelled,
            "premise": movie.premise or None,
            "average_stars": (average := movie.average_stars) and round(average, 2),
            "rating_count": movie.rating_count,
            "private": movie.is_private,
            "mine": _present_marks(marks[movie.pk]) if signed_in else None,
        }
        for movie, brief in zip(movies, movie_briefs(request, movies), strict=True)
    ]


def _present_marks(marks: MovieMarks) -> MemberMarksJson:
    return {
        "stars": marks.rating.shown_stars if marks.rating else None,
        "verdict": marks.rating.verdict if marks.rating else None,  # type: ignore[typeddict-item]
        "on_watchlist": marks.on_watchlist,
        "hidden": marks.hidden,  # type: ignore[typeddict-item]
    }
