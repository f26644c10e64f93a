"""A member's ratings, one at a time."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.http import Http404
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from typing_extensions import TypedDict

from catalog.api.cards import MovieCardJson, movie_cards
from catalog.api.movies import SearchQuery
from catalog.models import STAR_VALUES, Rating
from catalog.movies.lookup import get_movie_or_404
from catalog.ratings.lists import read_marks
from catalog.ratings.writing import rate_movie, unrate_movie
from catalog.search.own_ratings import RatingSort, ratings_page
from recsite.accounts.api.views import MemberView
from recsite.core.api.endpoints import endpoint
from recsite.core.api.fields import Choice, Instant, Number
from recsite.core.api.paging import Page, PageQuery, make_page


@extend_schema_field({"type": "number", "enum": list(STAR_VALUES)})
class Stars(Number):
    pass


class RatingsQuery(SearchQuery, PageQuery):
    sort = Choice(RatingSort.values, default="", help_text="By default best match, or else latest.")


class RatingSerializer(serializers.Serializer):
    stars = Stars()


class RemovalQuery(serializers.Serializer):
    removed_at = Instant(required=False, help_text="For a removal made offline: a later rating stays.")


class MemberRatingJson(TypedDict):
    movie: MovieCardJson
    stars: Annotated[float | None, "Null for a quick answer."]
    verdict: Annotated[Literal["like", "dislike"] | None, "A quick answer, which has no stars."]
    rated_at: datetime | None


def _present(request: Request, ratings: list[Rating]) -> list[MemberRatingJson]:
    return [
        {
            "movie": card,
            "stars": rating.shown_stars,
            "verdict": rating.verdict,  # type: ignore[typeddict-item]
            "rated_at": rating.rated_at,
        }
        for rating, card in zip(ratings, movie_cards(request, (one.movie for one in ratings)), strict=True)
    ]


class RatingsView(MemberView):
    @endpoint(query=RatingsQuery)
    def get(self, request: Request, query: dict[str, Any]) -> Page[MemberRatingJson]:
        """List the member's ratings."""
        ratings, cursor = ratings_page(self.member, **query)
        return make_page(request, _present(request, ratings), cursor)


class RatingView(MemberView):
    @endpoint()
    def get(self, request: Request, movie_id: int) -> MemberRatingJson:
        """Read the member's rating of a film."""
        return self.read(movie_id)

    @endpoint(body=RatingSerializer)
    def put(self, request: Request, body: dict[str, Any], movie_id: int) -> MemberRatingJson:
        """Rate a film.

        The next recommendations take it into account.
        """
        movie = get_movie_or_404(self.member, movie_id)
        rate_movie(user=self.member, movie=movie, stars=body["stars"], source=Rating.Source.API)
        return self.read(movie_id)

    @endpoint(query=RemovalQuery)
    def delete(self, request: Request, query: dict[str, Any], movie_id: int) -> None:
        """Remove a rating or quick answer, if there is one."""
        unrate_movie(
            user=self.member,
            movie=get_movie_or_404(self.member, movie_id),
            **query,
        )

    def read(self, movie_id: int) -> MemberRatingJson:
        movie = get_movie_or_404(self.member, movie_id)
        if not (rating := read_marks(self.member, [movie.pk])[movie.pk].rating):
            raise Http404
        rating.movie = movie
        return _present(self.request, [rating])[0]
