"""Saving and hiding films. The watchlist itself carries chances, so the recommender lists it."""

from datetime import datetime
from typing import Any, Literal

from rest_framework import serializers
from rest_framework.request import Request
from typing_extensions import TypedDict

from catalog.api.cards import MovieCardJson, movie_cards
from catalog.models import HiddenMovie, of_visible_movies
from catalog.movies.lookup import get_movie_or_404
from catalog.ratings.lists import add_to_watchlist, hide_movie, remove_from_watchlist, unhide_movie
from recsite.accounts.api.views import MemberView
from recsite.core.api.endpoints import endpoint
from recsite.core.api.fields import Choice
from recsite.core.api.paging import NumberedPageQuery, Page, page_of_rows


class HidingSerializer(serializers.Serializer):
    reason = Choice(HiddenMovie.Reason.values, default=HiddenMovie.Reason.NOT_INTERESTED.value)


class HiddenJson(TypedDict):
    movie: MovieCardJson
    reason: Literal["not_interested", "seen"]
    hidden_at: datetime


class WatchlistEntryView(MemberView):
    @endpoint()
    def put(self, request: Request, movie_id: int) -> None:
        """Put a film on the watchlist, which keeps it out of the picks."""
        add_to_watchlist(user=self.member, movie=get_movie_or_404(self.member, movie_id))

    @endpoint()
    def delete(self, request: Request, movie_id: int) -> None:
        """Take a film off the watchlist, if it is there."""
        remove_from_watchlist(user=self.member, movie=get_movie_or_404(self.member, movie_id))


class HiddenMoviesView(MemberView):
    @endpoint(query=NumberedPageQuery)
    def get(self, request: Request, query: dict[str, Any]) -> Page[HiddenJson]:
        """List the hidden films, latest first."""
        rows = of_visible_movies(self.member.hidden_movies.select_related("movie"), self.member)
        page = page_of_rows(request, query, rows, lambda row: row)
        cards = movie_cards(request, (row.movie for row in page["results"]))
        return {
            "results": [
                {"movie": card, "reason": row.reason, "hidden_at": row.hidden_at}  # type: ignore[typeddict-item]
                for row, card in zip(page["results"], cards, strict=True)
            ],
            "next": page["next"],
        }


class HiddenMovieView(MemberView):
    @endpoint(body=HidingSerializer)
    def put(self, request: Request, body: dict[str, Any], movie_id: int) -> None:
        """Hide a film, as “not interested” or “seen it”."""
        hide_movie(
            user=self.member,
            movie=get_movie_or_404(self.member, movie_id),
            **body,
        )

    @endpoint()
    def delete(self, request: Request, movie_id: int) -> None:
        """Show a film again, if it was hidden."""
        unhide_movie(user=self.member, movie=get_movie_or_404(self.member, movie_id))
