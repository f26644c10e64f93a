"""Writing a member's ratings. Pages, the API and imports all come through here."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from catalog.models import ROUGH_DISLIKE, ROUGH_LIKE, STAR_VALUES, Movie, Rating
from catalog.models.fields import to_microseconds
from catalog.ratings.statistics import adjust_spreads
from recsite.accounts.models import User
from recsite.core.batches import batches
from recsite.core.bulk import put_rows
from recsite.core.clock import credible

VALUE_FIELDS = ["stars", "rated_at", "source", "rough"]


@dataclass(frozen=True)
class RatingValue:
    stars: float
    rated_at: datetime | None
    source: int
    rough: bool = False

    def __post_init__(self) -> None:
        if self.stars not in STAR_VALUES:
            raise ValidationError({"stars": "Choose 0.5 to 5 stars, in half steps."})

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


def rate_movie(*, user: User, movie: Movie, stars: float, source: int = Rating.Source.SITE) -> None:
    apply_ratings(user=user, ratings=[(movie.pk, RatingValue(stars, timezone.now(), source))])


def rate_roughly(*, user: User, movie: Movie, liked: bool, source: int = Rating.Source.SITE) -> None:
    value = RatingValue(ROUGH_LIKE if liked else ROUGH_DISLIKE, timezone.now(), source, rough=True)
    apply_ratings(user=user, ratings=[(movie.pk, value)])


@transaction.atomic
def unrate_movie(*, user: User, movie: Movie, removed_at: datetime | None = None) -> None:
    """Remove a rating. A removal made offline comes with its time, and spares a later rating."""
    before = lock_ratings(user, [movie.pk]).get(movie.pk)
    if not before and not removed_at:
        return
    rated_at = credible(before.rated_at) if before else None
    if before and not (removed_at and rated_at and rated_at > removed_at):
        write_changes(user, [RatingChange(movie.pk, before, None)])
    now = timezone.now()
    at = min(removed_at or now, now)
    if not user.rating_removals.filter(movie=movie, removed_at__range=(at, now)).exists():
        user.rating_removals.update_or_create(movie=movie, defaults={"removed_at": at})


@transaction.atomic
def apply_offline_ratings(*, user: User, ratings: Sequence[tuple[int, RatingValue]]) -> set[int]:
    """Store ratings that a device made while offline, and give the positions of those that took effect.

    Unlike a file that the member chooses to import, they also give way to a later removal.
    """
    lock_member(user)
    removals = user.rating_removals.filter(movie_id__in=[movie_id for movie_id, _ in ratings])
    removed_at = {pk: at for pk, at in removals.values_list("movie_id", "removed_at") if credible(at)}
    standing = [
        (movie_id, value)
        for movie_id, value in ratings
        if movie_id not in removed_at or (value.rated_at and value.rated_at > removed_at[movie_id])
    ]
    winners = _winners(standing)
    changes = apply_ratings(user=user, ratings=winners.items())
    positions = {row: position for position, row in enumerate(ratings)}
    return {positions[change.movie_id, winners[change.movie_id]] for change in changes}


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


def lock_member(user: User) -> None:
    """Make the member's other ratings, imports and reviews wait for this transaction."""
    # Read again under the lock: a suspension since the request began decides whether spreads change.
    user.refresh_from_db(fields=["is_active"], from_queryset=User.objects.select_for_update(no_key=True))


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
    if user.is_active:
        adjust_spreads(
            (movie_id, value.stars, sign)
            for movie_id, before, after in changes
            for value, sign in ((before, -1), (after, 1))
            if value and not value.rough
        )
