"""Setting, removing and undoing a member's marks of any kind, such as ratings and hidden films.

One rule holds for a press on a page and for a batch from an offline device: the latest wins.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from django.db import transaction
from django.http import Http404
from django.utils import timezone

from catalog.models import Movie, Rating, current_ids
from catalog.ratings import change_log
from catalog.ratings.locking import lock_member
from recsite.accounts.models import User
from recsite.core.clock import credible


class Mark(NamedTuple):
    value: Any
    at: datetime | None
    detail: Any = None  # What else an Undo must bring back


class MarkChange(NamedTuple):
    kind: MarkKind
    subject: str
    before: Mark | None
    after: Mark | None


class Edit(NamedTuple):
    kind: MarkKind
    subject: str
    value: Any  # None removes the mark.
    made_at: datetime | None = None  # Given for an edit made offline
    source: int = Rating.Source.SITE


class EditOutcome(NamedTuple):
    change: MarkChange  # What all the edits of this subject came to
    is_applied: bool  # Whether this edit made that change


@dataclass(frozen=True)
class MarkKind:
    """A table with one row at most for each member and subject. A subject is its columns joined by ":"."""

    name: str
    model: Any
    time_field: str
    value_field: str = ""  # Without one, a mark's value is True.
    subject_fields: tuple[str, ...] = ("movie_id",)
    detail_field: str = ""

    @property
    def is_about_movies(self) -> bool:
        return self.subject_fields == ("movie_id",)

    def read(self, user: User, subjects: Collection[str]) -> dict[str, Mark]:
        return {
            subject: Mark(
                getattr(row, self.value_field, True),
                getattr(row, self.time_field),
                getattr(row, self.detail_field, None),
            )
            for subject, row in self.rows(user, subjects).items()
        }

    def rows(self, user: User, subjects: Collection[str]) -> dict[str, Any]:
        last = self.subject_fields[-1]
        wanted = {f"{last}__in": {self.columns(subject)[last] for subject in subjects}}
        found = self.model.objects.filter(user=user, **wanted)
        named = {":".join(str(getattr(row, name)) for name in self.subject_fields): row for row in found}
        return {subject: row for subject, row in named.items() if subject in subjects}

    def columns(self, subject: str) -> dict[str, str]:
        return dict(zip(self.subject_fields, subject.split(":", len(self.subject_fields) - 1), strict=True))

    def write(self, user: User, changes: Sequence[MarkChange]) -> None:
        if removed := {change.subject for change in changes if change.after is None}:
            self.model.objects.filter(pk__in=[row.pk for row in self.rows(user, removed).values()]).delete()
        if values := {subject: self.values(after) for _, subject, _, after in changes if after}:
            self.model.objects.bulk_create(
                [self.model(user=user, **self.columns(subject), **own) for subject, own in values.items()],
                update_conflicts=True,
                unique_fields=["user", *self.subject_fields],
                update_fields=list(next(iter(values.values()))),
            )

    def values(self, mark: Mark) -> dict[str, Any]:
        fields = (self.value_field, self.time_field, self.detail_field)
        return {name: value for name, value in zip(fields, mark, strict=True) if name}

    def make(self, edit: Edit, at: datetime | None, replaced: Mark | None) -> Mark:
        return Mark(edit.value, at)

    def supersedes(self, new: Mark, stored: Mark) -> bool:
        at = credible(stored.at)
        return not (at and new.at) or new.at > at or (new.at == at and new.value != stored.value)

    def is_firm(self, mark: Mark | None) -> bool:
        """Tell whether confirming it should hold off every earlier edit."""
        return True


def set_mark(*, user: User, kind: MarkKind, subject: object, value: Any, **details: Any) -> MarkChange:
    """Apply one `Edit`. Raises Http404 if its film has just been deleted."""
    [outcome] = apply_edits(user=user, edits=[Edit(kind, str(subject), value, **details)])
    if outcome is None:
        raise Http404
    return outcome.change


@transaction.atomic
def apply_edits(*, user: User, edits: Sequence[Edit]) -> list[EditOutcome | None]:
    """Give each edit's outcome, or None where its film is gone. A merged film's go to the kept one."""
    lock_member(user)
    now = timezone.now()
    named = (int(edit.subject) for edit in edits if edit.kind.is_about_movies)
    movie_ids = {str(old): str(new) for old, new in current_ids(Movie.all_objects.all(), named).items()}
    by_kind: dict[MarkKind, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for place, edit in sorted(enumerate(edits), key=lambda pair: pair[1].made_at or now):
        if subject := movie_ids.get(edit.subject) if edit.kind.is_about_movies else edit.subject:
            by_kind[edit.kind][subject].append(place)
    outcomes: list[EditOutcome | None] = [None] * len(edits)
    is_offline = any(edit.made_at for edit in edits)
    for kind, by_subject in by_kind.items():
        stored, changes, decisions = kind.read(user, by_subject), [], {}
        decided = change_log.read_decisions(user, kind.name, by_subject) if is_offline else {}
        for subject, places in by_subject.items():
            before = stored.get(subject)
            after, winner, decided_at = _settle(
                before, decided.get(subject), {place: edits[place] for place in places}, now
            )
            change = MarkChange(kind, subject, before, after)
            if after != before:
                changes.append(change)
            if decided_at:
                decisions[subject] = decided_at
            for place in places:
                outcomes[place] = EditOutcome(change, place == winner and after != before)
        kind.write(user, changes)
        change_log.record_decisions(user, kind.name, decisions)
    return outcomes


def _settle(
    stored: Mark | None, decided_at: datetime | None, edits: Mapping[int, Edit], now: datetime
) -> tuple[Mark | None, int | None, datetime | None]:
    """Play one subject's edits, oldest first. Give the mark, the edit that set it, and a decision's time."""
    mark, winner, decision = stored, None, None
    for place, edit in edits.items():
        kind, at = edit.kind, min(edit.made_at or now, now)
        if edit.value is None:
            if all(at >= rival for rival in (decided_at, credible(mark and mark.at)) if rival):
                mark, winner, decision = None, place if mark else winner, at
        elif mark and mark.value == edit.value and not edit.made_at:
            mark = kind.make(edit, mark.at, mark)  # A repeated press keeps the first one's date.
            decision = at if kind.is_firm(mark) else decision
        elif stored and not mark and (edit.value, at) == stored[:2]:
            mark = stored  # The batch has been here before.
        elif not decided_at or at > decided_at:
            new = kind.make(edit, at, mark)
            if mark is None or kind.supersedes(new, mark):
                mark, winner = new, place
    return mark, winner, decision


@transaction.atomic
def undo_change(*, user: User, change: MarkChange) -> MarkChange:
    """Put back what a change replaced, date and all, unless it has changed again. Tell what was done."""
    lock_member(user)
    kind, subject, before, after = change
    if kind.is_about_movies:
        if not (movie_id := current_ids(Movie.all_objects.all(), [int(subject)]).get(int(subject))):
            raise Http404
        subject = str(movie_id)
    stored = kind.read(user, [subject]).get(subject)
    if stored != after:
        return MarkChange(kind, subject, stored, stored)
    kind.write(user, [reversal := MarkChange(kind, subject, after, before)])
    if kind.is_firm(before):
        change_log.record_decisions(user, kind.name, {subject: timezone.now()})
    return reversal
