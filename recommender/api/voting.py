"""A movie night's ballot, its guests' shared watchlists, and the ratings asked for afterwards."""

from datetime import datetime
from typing import Annotated, Any, Literal

from rest_framework import serializers
from rest_framework.request import Request
from typing_extensions import TypedDict

from catalog.api.cards import MovieCardJson, movie_cards
from catalog.api.filters import read_filter
from catalog.movies.lookup import get_movie_or_404
from recommender.api.movie_nights import GuestView, NightPicksQuery
from recommender.feedback import movie_nights, voting
from recommender.models import MovieNight, Vote
from recommender.serving.shared_watchlists import shared_movies
from recommender.serving.viewer import Viewer
from recsite.accounts.api.views import MemberView
from recsite.core.api.endpoints import endpoint
from recsite.core.api.fields import Choice, Id
from recsite.core.api.paging import NumberedPageQuery, Page, make_page, page_of_rows


class VoteSerializer(serializers.Serializer):
    vote = Choice(Vote.Choice.values, default=Vote.Choice.FOR.value)


class WinnerSerializer(serializers.Serializer):
    movie_id = Id(default=None, allow_null=True, help_text="One in the lead. By default the first nominated.")


class NomineeJson(TypedDict):
    movie: MovieCardJson
    votes: int
    voters: list[str]
    vetoed_by: Annotated[list[str], "A film with a veto cannot win."]
    leading: bool
    my_vote: Literal["for", "veto"] | None


class WinnerJson(TypedDict):
    movie: MovieCardJson
    chosen_at: datetime


class BallotJson(TypedDict):
    nominees: Annotated[list[NomineeJson], "In the order nominated."]
    winner: Annotated[WinnerJson | None, "While there is one, voting is closed."]
    earlier_winners: list[WinnerJson]


class SharedMovieJson(TypedDict):
    movie: MovieCardJson
    saved_by: list[str]


class AwaitedRatingJson(TypedDict):
    movie: MovieCardJson
    due_at: Annotated[datetime, "When the film would be over. Ask from then on."]


class BallotHolder(GuestView):
    def ballot(self, night: MovieNight) -> BallotJson:
        ballot, me = voting.read_ballot(night), self.member.username
        winners = [one for one in (ballot.winner, *ballot.earlier_winners) if one]
        movies = [*(one.movie for one in ballot.nominees), *(one.movie for one in winners)]
        cards = {card["id"]: card for card in movie_cards(self.request, movies)}
        won: list[WinnerJson] = [
            {"movie": cards[one.movie_id], "chosen_at": one.chosen_at} for one in winners
        ]
        return {
            "nominees": [
                {
                    "movie": cards[one.movie.pk],
                    "votes": len(one.voters),
                    "voters": one.voters,
                    "vetoed_by": one.vetoers,
                    "leading": one.is_leading,
                    "my_vote": "for" if me in one.voters else "veto" if me in one.vetoers else None,
                }
                for one in ballot.nominees
            ],
            "winner": won.pop(0) if ballot.winner else None,
            "earlier_winners": won,
        }


class BallotView(BallotHolder):
    @endpoint()
    def get(self, request: Request, night_id: int) -> BallotJson:
        """Read the count and the winner.

        To follow a vote, ask every few seconds with `If-None-Match`.
        """
        return self.ballot(self.night(night_id))

    @endpoint()
    def post(self, request: Request, night_id: int) -> BallotJson:
        """Start the next vote, keeping the winner on record.

        While a vote is open, this changes nothing.
        """
        voting.start_next_vote(user=self.member, night=(night := self.night(night_id)))
        return self.ballot(night)


class VoteView(BallotHolder):
    @endpoint(body=VoteSerializer)
    def put(self, request: Request, body: dict[str, Any], night_id: int, movie_id: int) -> BallotJson:
        """Vote for a film, which nominates it, or veto it."""
        return self.cast(night_id, movie_id, body["vote"])

    @endpoint(errors=(400,))
    def delete(self, request: Request, night_id: int, movie_id: int) -> BallotJson:
        """Take back a vote or veto. A film with neither leaves the ballot."""
        return self.cast(night_id, movie_id, None)

    def cast(self, night_id: int, movie_id: int, choice: str | None) -> BallotJson:
        night, movie = self.night(night_id), get_movie_or_404(self.member, movie_id)
        voting.cast_vote(user=self.member, night=night, movie=movie, choice=choice)
        return self.ballot(night)


class WinnerView(BallotHolder):
    @endpoint(body=WinnerSerializer)
    def put(self, request: Request, body: dict[str, Any], night_id: int) -> BallotJson:
        """End the vote with a film that is in the lead."""
        voting.choose_winner(user=self.member, night=(night := self.night(night_id)), **body)
        return self.ballot(night)

    @endpoint()
    def delete(self, request: Request, night_id: int) -> BallotJson:
        """Take the winner back and reopen the vote."""
        voting.reopen_vote(user=self.member, night=(night := self.night(night_id)))
        return self.ballot(night)


class SharedWatchlistView(GuestView):
    @endpoint(query=NightPicksQuery)
    def get(self, request: Request, query: dict[str, Any], night_id: int) -> Page[SharedMovieJson]:
        """List the films on shared watchlists that this guest hasn't seen, those on the most lists first."""
        night = self.night(night_id)
        found, cursor = shared_movies(
            Viewer(self.member),
            night,
            voting.read_ballot(night),
            read_filter(query),
            limit=query["limit"],
            cursor=query["cursor"],
        )
        cards = movie_cards(request, (one.movie for one in found))
        results: list[SharedMovieJson] = [
            {"movie": card, "saved_by": one.saved_by} for one, card in zip(found, cards, strict=True)
        ]
        return make_page(request, results, cursor)

    @endpoint()
    def put(self, request: Request, night_id: int) -> None:
        """Share the member's watchlist with this night's guests."""
        movie_nights.share_watchlist(user=self.member, night=self.night(night_id), shared=True)

    @endpoint()
    def delete(self, request: Request, night_id: int) -> None:
        """Stop sharing it."""
        movie_nights.share_watchlist(user=self.member, night=self.night(night_id), shared=False)


class RatingRequestsView(MemberView):
    @endpoint(query=NumberedPageQuery)
    def get(self, request: Request, query: dict[str, Any]) -> Page[AwaitedRatingJson]:
        """List the winners of movie nights that wait for the member's stars."""
        page = page_of_rows(request, query, voting.rating_requests(self.member), lambda row: row)
        rows = page["results"]
        cards = movie_cards(request, (row.movie for row in rows))
        return {
            "results": [{"movie": card, "due_at": row.due_at} for row, card in zip(rows, cards, strict=True)],
            "next": page["next"],
        }


class RatingRequestView(MemberView):
    @endpoint()
    def delete(self, request: Request, movie_id: int) -> None:
        """Stop being asked about a film."""
        voting.decline_rating(user=self.member, movie=get_movie_or_404(self.member, movie_id))
