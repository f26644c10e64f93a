"""Writing a member's ratings. Pages, the API and imports all come through here."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from catalog.models import ROUGH_DISLIKE, ROUGH_LIKE, STAR_VALUES, Movie, Rating
from catalog.models.fields import to_microseconds
from catalog.ratings.locking import lock_member
from catalog.ratings.marks import Edit, Mark, MarkChange, MarkKind, set_mark
from catalog.ratings.statistics import adjust_spreads
from recsite.accounts.models import User
from recsite.core.batches import batches
from recsite.core.clock import credible
from recsite.core.database.bulk import put_rows

VALUE_FIELDS = ["stars", "rated_at", "source", "rough"]
VERDICTS = {"like": ROUGH_LIKE, "dislike": ROUGH_DISLIKE}


@dataclass(frozen=True)
class RatingValue:
    stars: float
    rated_at: datetime | None
    source: int
    rough: bool = False

    def __post_init__(self) -> None:
        if self.stars not in STAR_VALUES:
            raise ValidationError({"stars": gettext("Choose 0.5 to 5 stars, in half steps.")})

    def beats(self, other: RatingValue | None) -> bool:
        """Real stars beat a quick answer, a dated rating beats an undated one, and then the later wins."""
        if other is None:
            return True
        if self.rough != other.rough:
            return other.rough
        if self.rated_at == other.rated_at:
            return self.stars != other.stars
        return other.rated_at is None or (self.rated_at is not None and self.rated_at > other.rated_at)

    def supersedes(self, stored: RatingValue | None) -> bool:
        """Tell whether this replaces a stored rating, whose date may come from a clock that ran ahead."""
        if stored and stored.rated_at and not credible(stored.rated_at):
            stored = replace(stored, rated_at=None)
        return self.beats(stored)


def pack_rating(value: Rating | RatingValue | None) -> list[Any] | None:
    """Write a rating as JSON, to be given back by `unpack_rating` when a change is undone."""
    if value is None:
        return None
    return [value.stars, value.rated_at and value.rated_at.isoformat(), int(value.source), value.rough]


def unpack_rating(packed: list[Any] | None) -> RatingValue | None:
    if packed is None:
        return None
    stars, rated_at, source, rough = packed
    return RatingValue(stars, rated_at and datetime.fromisoformat(rated_at), source, rough)


class RatingChange(NamedTuple):
    movie_id: int
    before: RatingValue | None
    after: RatingValue | None


class RatingKind(MarkKind):
    """Its values are stars, and "like" or "dislike" for a quick answer."""

    def read(self, user: User, subjects: Collection[str]) -> dict[str, Mark]:
        return {
            subject: Mark(rating.verdict or rating.stars, rating.rated_at, rating.source)
            for subject, rating in self.rows(user, subjects).items()
        }

    def write(self, user: User, changes: Sequence[MarkChange]) -> None:
        write_changes(
            user,
            [
                RatingChange(int(subject), before and _as_rating(before), after and _as_rating(after))
                for _, subject, before, after in changes
            ],
        )

    def make(self, edit: Edit, at: datetime | None, replaced: Mark | None) -> Mark:
        return Mark(edit.value, at, int(edit.source))

    def supersedes(self, new: Mark, stored: Mark) -> bool:
        return _as_rating(new).supersedes(_as_rating(stored))

    def is_firm(self, mark: Mark | None) -> bool:
        return not (mark and mark.value in VERDICTS)


RATINGS = RatingKind("rating", Rating, "rated_at")


def _as_rating(mark: Mark) -> RatingValue:
    stars = VERDICTS.get(mark.value, mark.value)
    return RatingValue(stars, mark.at, mark.detail, rough=mark.value in VERDICTS)


def rate_movie(*, user: User, movie: Movie, stars: float, source: int = Rating.Source.SITE) -> MarkChange:
    """Giving the same stars again keeps the rating's date."""
    return set_mark(user=user, kind=RATINGS, subject=movie.pk, value=float(stars), source=source)


def rate_roughly(*, user: User, movie: Movie, liked: bool, source: int = Rating.Source.SITE) -> MarkChange:
    verdict = "like" if liked else "dislike"
    return set_mark(user=user, kind=RATINGS, subject=movie.pk, value=verdict, source=source)


def unrate_movie(*, user: User, movie: Movie, removed_at: datetime | None = None) -> MarkChange:
    """Remove a rating. A removal made offline comes with its time, and spares a later rating."""
    return set_mark(user=user, kind=RATINGS, subject=movie.pk, value=None, made_at=removed_at)


@transaction.atomic
def apply_ratings(*, user: User, ratings: Iterable[tuple[int, RatingValue]]) -> list[RatingChange]:
    """Store each (movie id, value) that supersedes what the member has, and tell what changed.

    A time in the future counts as now.
    """
    now = timezone.now()
    incoming = {
        movie_id: replace(value, rated_at=now) if value.rated_at and value.rated_at > now else value
        for movie_id, value in _winners(ratings).items()
    }
    stored = lock_ratings(user, incoming)
    changes = [
        RatingChange(movie_id, stored.get(movie_id), value)
        for movie_id, value in incoming.items()
        if value.supersedes(stored.get(movie_id))
    ]
    write_changes(user, changes)
    return changes


def _winners(ratings: Iterable[tuple[int, RatingValue]]) -> dict[int, RatingValue]:
    winners: dict[int, RatingValue] = {}
    for movie_id, value in ratings:
        if value.beats(winners.get(movie_id)):
            winners[movie_id] = value
    return winners


@transaction.atomic
def revert_ratings(*, user: User, changes: Iterable[RatingChange]) -> list[RatingChange]:
    """Take back earlier changes, except where the member has changed that rating again since."""
    by_movie = {change.movie_id: change for change in changes}
    stored = lock_ratings(user, by_movie)
    reversals = [
        RatingChange(movie_id, after, before)
        for movie_id, before, after in by_movie.values()
        if stored.get(movie_id) == after
    ]
    write_changes(user, reversals)
    return reversals


def lock_ratings(user: User, movie_ids: Iterable[int]) -> Mapping[int, RatingValue]:
    """Read the member's ratings of these films, and make their other writes wait for this transaction."""
    lock_member(user)
    return {
        movie_id: RatingValue(*value)
        for batch in batches(movie_ids)
        for movie_id, *value in user.ratings.filter(movie_id__in=batch).values_list("movie_id", *VALUE_FIELDS)
    }


def write_changes(user: User, changes: list[RatingChange]) -> None:
    """Store changes whose `before` values came from `lock_ratings` in this transaction."""
    rows = [
        (user.pk, movie_id, after.stars, to_microseconds(after.rated_at), int(after.source), after.rough)
        for movie_id, _, after in changes
        if after
    ]
    put_rows(Rating, ["user_id", "movie_id"], VALUE_FIELDS, rows)
    for batch in batches(change.movie_id for change in changes if change.after is None):
        user.ratings.filter(movie_id__in=batch).delete()
    if user.is_active and not user.is_child:  # As `trusted` has it
        adjust_spreads(
            (movie_id, value.stars, sign)
            for movie_id, before, after in changes
            for value, sign in ((before, -1), (after, 1))
            if value and not value.rough
        )
