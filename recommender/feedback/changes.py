"""Every kind of mark together: what has changed, and a batch of edits from a device that was offline."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction

from catalog.models import Movie, current_ids
from catalog.ratings import change_log
from catalog.ratings.lists import HIDDEN, WATCHLIST
from catalog.ratings.locking import lock_member
from catalog.ratings.marks import Edit, EditOutcome, Mark, MarkKind, apply_edits
from catalog.ratings.triggers import install_triggers
from catalog.ratings.writing import RATINGS
from recommender.feedback.corrections import CORRECTIONS, CorrectionChecker
from recommender.feedback.onboarding import NOT_SEEN
from recsite.accounts.models import User

KINDS = {kind.name: kind for kind in (RATINGS, NOT_SEEN, WATCHLIST, HIDDEN, CORRECTIONS)}


class MarkState(NamedTuple):
    kind: MarkKind
    subject: str
    mark: Mark | None
    removed_at: datetime | None = None


def keep_change_log() -> None:
    install_triggers(list(KINDS.values()))


def changes_since(
    user: User, *, cursor: str | None, limit: int
) -> tuple[list[MarkState], change_log.LogPage]:
    """Give the marks that changed after a cursor, as they are now. Without one, give all that there are."""
    # Another age brings other films into sight, which no log has. So a child's cursor is good for one age.
    prefix = f"age{user.age}." if user.is_child else ""
    if cursor and not cursor.startswith(prefix):
        raise change_log.CursorExpired
    page = change_log.read_log(user, cursor=cursor and cursor.removeprefix(prefix), limit=limit)
    subjects = defaultdict(set)
    for row in page.rows:
        subjects[row.kind].add(row.subject)
    if user.is_child:  # A mark of a film that they may not see reads as removed.
        visible = set(map(str, Movie.objects.visible_to(user).values_list("id", flat=True)))
        for name in subjects:
            subjects[name] &= visible if KINDS[name].is_about_movies else subjects[name]
    # Read after the log: a mark that is newer than its row is only sent once more.
    marks = {name: KINDS[name].read(user, wanted) for name, wanted in subjects.items()}
    states = [
        MarkState(KINDS[row.kind], row.subject, mark, None if mark else row.decided_at or row.logged_at)
        for row in page.rows
        if (mark := marks[row.kind].get(row.subject)) or row.pk > page.first_read_ends
    ]
    return states, page._replace(cursor=prefix + page.cursor)


@transaction.atomic
def apply_batch(*, user: User, edits: Sequence[Edit]) -> list[EditOutcome | ValidationError | None]:
    """Apply edits that each stand alone. None is for a film that the member cannot see, or that is gone."""
    lock_member(user)
    named = (int(edit.subject) for edit in edits if edit.kind.is_about_movies)
    known, checker = current_ids(Movie.objects.visible_to(user), named), CorrectionChecker(user)
    results: list[EditOutcome | ValidationError | None] = [None] * len(edits)
    accepted = {}
    for place, edit in enumerate(edits):
        if edit.kind is CORRECTIONS:
            try:
                kind, key = edit.subject.split(":", 1)
                accepted[place] = edit._replace(subject=checker.subject(kind, key, edit.value))
            except ValidationError as error:
                results[place] = error
        elif int(edit.subject) in known:
            accepted[place] = edit
    for place, outcome in zip(accepted, apply_edits(user=user, edits=list(accepted.values())), strict=True):
        results[place] = outcome
    return results
