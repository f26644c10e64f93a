"""How a movie night settles on a film: votes and vetoes, the winner, and asking for ratings afterwards."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from catalog.models import Movie, of_visible_movies
from recommender.feedback.movie_nights import lock_night
from recommender.models import MovieNight, RatingRequest, Vote, Winner
from recsite.accounts.models import User
from recsite.core.database.plain_reads import fetch_rows

MOST_NOMINATIONS = 10  # Votes for films by one guest, who could otherwise bury the ballot
USUAL_MINUTES = 100  # For a film whose length is unknown
ASKED_FOR = timedelta(days=30)


@dataclass
class Nominee:
    movie: Movie
    nominated_at: datetime
    voters: list[str] = field(default_factory=list)
    vetoers: list[str] = field(default_factory=list)
    is_leading: bool = False  # No film without a veto has more votes.


@dataclass(frozen=True)
class Ballot:
    nominees: list[Nominee]  # As nominated, so that none moves under a finger
    winner: Winner | None  # While there is one, voting is closed.
    earlier_winners: list[Winner]  # Latest first
    age_limit: int | None

    @property
    def leaders(self) -> list[Nominee]:
        return [nominee for nominee in self.nominees if nominee.is_leading]

    @property
    def ruled_out_ids(self) -> list[int]:
        vetoed = [nominee.movie.pk for nominee in self.nominees if nominee.vetoers]
        return vetoed + [winner.movie_id for winner in (self.winner, *self.earlier_winners) if winner]


def read_ballot(night: MovieNight) -> Ballot:
    """Count the votes. When a child joins, the films that don't suit them drop out, even a winner."""
    age = night.age_limit()
    suitable = {} if age is None else {"movie__in": Movie.objects.all().suitable_for(age)}
    votes = night.votes.filter(user__is_active=True, **suitable).select_related("movie", "user")
    nominees: dict[int, Nominee] = {}
    for vote in votes.order_by("nominated_at", "id"):
        nominee = nominees.setdefault(vote.movie_id, Nominee(vote.movie, vote.nominated_at))
        (nominee.voters if vote.choice == Vote.Choice.FOR else nominee.vetoers).append(vote.user.username)
    standing = [nominee for nominee in nominees.values() if not nominee.vetoers]
    most = max((len(nominee.voters) for nominee in standing), default=0)
    for nominee in standing:
        nominee.is_leading = len(nominee.voters) == most
    winners = list(night.winners.filter(**suitable).select_related("movie").order_by("-is_current", "-id"))
    winner = winners.pop(0) if winners and winners[0].is_current else None
    return Ballot(list(nominees.values()), winner, winners, age)


@transaction.atomic
def cast_vote(*, user: User, night: MovieNight, movie: Movie, choice: str | None) -> None:
    """Vote for a film, which nominates it, or veto it. No choice takes either back."""
    if choice not in (*Vote.Choice.values, None):
        raise ValidationError({"vote": _("Choose one of: %(choices)s.") % {"choices": "for, veto"}})
    lock_night(night, guest=user)
    ballot = read_ballot(night)
    if ballot.winner:
        raise ValidationError(
            _("The vote is over: %(title)s has won.") % {"title": ballot.winner.movie.local_title}
        )
    if choice is None:
        night.votes.filter(user=user, movie=movie).delete()
        return
    if movie.is_private:
        raise ValidationError(_("The other guests can’t see a film that is private to you."))
    if not Movie.objects.filter(pk=movie.pk).suitable_for(ballot.age_limit).exists():
        raise ValidationError(_("This film isn’t known to suit age %(age)s.") % {"age": ballot.age_limit})
    nominee = next((one for one in ballot.nominees if one.movie == movie), None)
    if (
        not nominee
        and sum(user.username in one.voters + one.vetoers for one in ballot.nominees) >= MOST_NOMINATIONS
    ):
        text = _("You can add films until you have %(count)s votes and vetoes. Take one back first.")
        raise ValidationError(text % {"count": MOST_NOMINATIONS})
    nominated_at = nominee.nominated_at if nominee else timezone.now()
    night.votes.update_or_create(
        user=user, movie=movie, defaults={"choice": choice, "nominated_at": nominated_at}
    )


@transaction.atomic
def choose_winner(*, user: User, night: MovieNight, movie_id: int | None = None) -> Winner:
    """End the vote. Naming a film breaks a tie, and keeps a last-second vote from changing the film."""
    lock_night(night, guest=user)
    ballot = read_ballot(night)
    if ballot.winner and movie_id in (None, ballot.winner.movie_id):
        return ballot.winner
    if ballot.winner:
        raise ValidationError(
            _("The vote is over: %(title)s has won.") % {"title": ballot.winner.movie.local_title}
        )
    if not ballot.leaders:
        raise ValidationError(_("Nominate a film that nobody vetoes first."))
    movie = next((one.movie for one in ballot.leaders if movie_id in (None, one.movie.pk)), None)
    if movie is None:
        raise ValidationError(_("That film isn’t in the lead. Look at the count again."))
    night.winners.update(is_current=False)
    winner = night.winners.create(movie=movie)
    due_at = winner.chosen_at + timedelta(minutes=movie.runtime or USUAL_MINUTES)
    RatingRequest.objects.bulk_create(
        [
            RatingRequest(user=guest, movie=movie, winner=winner, due_at=due_at)
            for guest in night.guests.all()
        ],
        update_conflicts=True,
        unique_fields=["user", "movie"],
        update_fields=["winner", "due_at"],
    )
    return winner


@transaction.atomic
def reopen_vote(*, user: User, night: MovieNight) -> None:
    """Take the winner back, as if it had never been chosen. The votes stand."""
    lock_night(night, guest=user)
    current = night.winners.filter(is_current=True)
    RatingRequest.objects.filter(winner__in=current).delete()
    current.delete()


@transaction.atomic
def start_next_vote(*, user: User, night: MovieNight) -> None:
    """Keep the winner on record, and clear the ballot. While a vote is open, this does nothing."""
    lock_night(night, guest=user)
    if read_ballot(night).winner:
        night.winners.update(is_current=False)
        night.votes.all().delete()


def rating_requests(user: User) -> QuerySet[RatingRequest]:
    """Give the recent winners that a guest has given no stars, those not yet due included."""
    rated = user.ratings.filter(movie=OuterRef("movie"), rough=False)
    waiting = user.rating_requests.filter(~Exists(rated), due_at__gt=timezone.now() - ASKED_FOR)
    return of_visible_movies(waiting, user).select_related("movie")


def due_movies(user: User, limit: int) -> list[Movie]:
    """Give the winners to ask about now. Most members have none, which a plain query tells far sooner."""
    if not fetch_rows("SELECT 1 FROM recommender_ratingrequest WHERE user_id = %s LIMIT 1", [user.pk]):
        return []
    return [one.movie for one in rating_requests(user).filter(due_at__lte=timezone.now())[:limit]]


def decline_rating(*, user: User, movie: Movie) -> None:
    user.rating_requests.filter(movie=movie).delete()
