"""Reading this site's JSON export back, and the parts of it that only the recommender knows."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Q
from django.utils.translation import gettext as _

from catalog.models import (
    FIRST_YEAR,
    LAST_YEAR,
    ROUGH_DISLIKE,
    ROUGH_LIKE,
    STAR_VALUES,
    Credit,
    Import,
    ImportRow,
    Person,
    Rating,
)
from catalog.sources.tables import check_row_count, clean_text, file_error
from recommender.engine.data import PEOPLE
from recommender.feedback.corrections import correct_taste
from recommender.models import UnseenMovie
from recsite.accounts.models import User
from recsite.core.batches import batches
from recsite.core.database.bulk import add_rows
from recsite.portability.archive import FORMAT, SOURCES, VERSION, Record, describe_movies
from recsite.portability.readers.files import MAX_ROWS
from recsite.portability.readers.formats import DETAILS, EXPECTED
from recsite.portability.readers.reading import Reading

Mark, Outcome = ImportRow.Mark, ImportRow.Outcome

SECTIONS = ("ratings", "watchlist", "hidden", "not_seen", "taste_rules", "waiting")
_TIMES = ("rated_at", "added_at", "hidden_at", "created_at", "at")
_VERDICTS = {"like": ROUGH_LIKE, "dislike": ROUGH_DISLIKE}
_SOURCES = {source.name.lower(): source for source in Rating.Source if source != Rating.Source.DATASET}
_MARKS: dict[str, tuple[str, Sequence[str]]] = {  # The key that holds a record's mark, and the marks allowed.
    "hidden": ("reason", (Mark.SEEN, Mark.NOT_INTERESTED)),
    "taste_rules": ("effect", ImportRow.TASTE_RULES),
    "waiting": ("mark", ImportRow.APPLIED_MARKS),
}
_FIXED_MARKS = {"ratings": Mark.RATING, "watchlist": Mark.WATCHLIST, "not_seen": Mark.NOT_SEEN}


class _BadValueError(Exception):
    """Names the key of a record that holds what the export would never write."""


def check_archive(document: Record) -> None:
    if document.get("format") != FORMAT:
        raise file_error(_("The JSON lists no films. Expected %(expected)s.") % {"expected": EXPECTED})
    if document.get("version") != VERSION:
        raise file_error(
            _("The export was made by another version of this site. Update the site to read it.")
        )
    for name in SECTIONS:
        if not isinstance(document.get(name, []), list):
            raise file_error(_("“%(name)s” in the JSON is not a list.") % {"name": name})
    check_row_count(sum(len(document.get(name, [])) for name in SECTIONS), MAX_ROWS)


def read_archive(document: Record) -> Reading:
    """Read the rows, and take their sections out of the document."""
    check_archive(document)
    rows = []
    for name in SECTIONS:
        records = deque(document.pop(name, []))
        for number in range(1, len(records) + 1):
            record = records.popleft()  # Rows and records together would take twice the memory.
            row = ImportRow(part=name, line=number)
            row.twin_mark = f"{name} {number}"
            try:
                _read_record(row, record if isinstance(record, dict) else {})
            except _BadValueError as key:
                row.outcome, row.note = Outcome.BAD_ROW, _("“%(key)s” is missing or wrong.") % {"key": key}
            rows.append(row)
    _keep_own_movies(rows)
    return Reading("Recsite JSON", rows, [])


def _value(record: Record, key: str, *kinds: type, among: Any = None, default: Any = None) -> Any:
    value = default if record.get(key) is None else record[key]
    if float not in kinds and isinstance(value, float) and value.is_integer():
        value = int(value)  # Some JSON tools write 1995 as 1995.0.
    if type(value) not in kinds or not (among is None or value is None or value in among):
        raise _BadValueError(key)
    return clean_text(value) if isinstance(value, str) else value


def _read_record(row: ImportRow, record: Record) -> None:
    none = type(None)
    if row.part != "taste_rules":
        movie = _value(record, "movie", dict)
        row.title = _value(movie, "title", str)[:500]
        row.original_title = _value(movie, "original_title", str, default="")[:500]
        row.year = _value(movie, "year", int, none, among=range(FIRST_YEAR, LAST_YEAR + 1))
        ids = _value(movie, "ids", dict, default={})
        row.ids = [[source, _value(ids, source, str)[:40]] for source in SOURCES if source in ids]
        row.movie_id = _value(movie, "id", int, none, among=range(2**63))
        row.unsure_type = _value(record, "unsure_type", bool, default=False)
        details = _value(movie, "details", dict, default={})
        row.details = {fact: _value(details, fact, str)[:500] for fact in DETAILS if fact in details} or None
    key, allowed = _MARKS.get(row.part, ("", ()))
    row.mark = _value(record, key, str, among=allowed) if key else _FIXED_MARKS[row.part]
    row.marked_at = _read_time(record)
    # A waiting row is still no more than someone's typing, and a "not seen" answer is not worth a film.
    row.may_add_movie = bool(row.title) and row.part not in ("waiting", "not_seen", "taste_rules")
    if row.mark == Mark.RATING:
        verdict = _value(record, "verdict", str, none, among=_VERDICTS)
        row.stars = _VERDICTS[verdict] if verdict else _value(record, "stars", int, float, among=STAR_VALUES)
        row.rough = verdict is not None
        row.source = _SOURCES.get(str(record.get("source")), Rating.Source.IMPORT)
    elif row.mark in ImportRow.TASTE_RULES:
        row.ids = [[_value(record, "kind", str)[:20], _value(record, "key", str)[:100]]]
        row.title = _value(record, "name", str, default=row.ids[0][1] or row.ids[0][0])[:500]


def _read_time(record: Record) -> datetime | None:
    key = next((key for key in _TIMES if record.get(key) is not None), None)
    if key is None:
        return None
    try:
        moment = datetime.fromisoformat(_value(record, key, str))
    except ValueError:
        raise _BadValueError(key) from None
    if moment.tzinfo is None or not FIRST_YEAR <= moment.year <= LAST_YEAR:
        raise _BadValueError(key)
    return moment


def _keep_own_movies(rows: list[ImportRow]) -> None:
    """Trust a film's number only if it names the same film here. It alone tells twins without ids apart.

    A private film is described with more than is compared here, so nobody's is ever found by its number.
    """
    for batch in batches(rows):
        movies = describe_movies(row.movie_id for row in batch if row.movie_id)
        for row in batch:
            written = {"id": row.movie_id, "title": row.title, "year": row.year, "ids": dict(row.ids)}
            if row.outcome or movies.get(row.movie_id or 0) != written:
                row.movie_id = None


def restore_taste(user: User, rows: Sequence[ImportRow]) -> None:
    """Apply taste rules and "not seen" answers, as `apply_rows` does the rest."""
    for row in rows:
        if row.mark in ImportRow.TASTE_RULES and not row.outcome:
            _restore_rule(user, row)
        elif row.mark == Mark.NOT_SEEN and row.outcome in ImportRow.UNMATCHED:
            row.outcome, row.note = Outcome.SKIPPED, _("A “not seen” answer needs its film in the catalogue.")
    if answers := [row for row in rows if row.mark == Mark.NOT_SEEN and not row.outcome]:
        _restore_not_seen(user, answers)


def _restore_not_seen(user: User, rows: Sequence[ImportRow]) -> None:
    added = add_rows(UnseenMovie, ["movie_id", "user_id"], [(row.movie_id, user.pk) for row in rows])
    new = dict(user.unseen_movies.filter(movie_id__in=added).values_list("movie_id", "id"))
    for row in rows:
        row.outcome = Outcome.UNCHANGED
        if row.movie_id in new:
            row.outcome = Outcome.RESTORED
            row.record_change(id=new[row.movie_id])


def _restore_rule(user: User, row: ImportRow) -> None:
    [[kind, key]] = row.ids
    try:
        if kind in PEOPLE:
            key = _find_person(kind, key, row.title)
        if present := user.taste_rules.filter(kind=kind, key__iexact=key).first():
            row.outcome = Outcome.UNCHANGED if present.effect == row.mark else Outcome.KEPT
            return
        rule = correct_taste(user=user, kind=kind, key=key, effect=row.mark).rule
    except ValidationError as error:
        row.outcome, row.note = Outcome.SKIPPED, error.messages[0]
        return
    row.outcome = Outcome.RESTORED
    row.record_change(id=rule.pk)
    user.taste_rules.filter(pk=rule.pk).update(created_at=row.written_at)


def _find_person(role: str, key: str, name: str) -> str:
    bare, _bracket, qualifier = name.removesuffix(")").rpartition(" (")  # "Steve McQueen (director)"
    named = Person.objects.filter(Q(name=name) | Q(name=bare, qualifier=qualifier))
    if key in map(str, named.values_list("id", flat=True)):
        return key
    credited = set(named.filter(credits__role=role).values_list("id", flat=True))
    if len(credited) != 1:
        many, none = (
            _("The catalogue has more than one such %(role)s."),
            _("The catalogue has no such %(role)s."),
        )
        raise ValidationError((many if credited else none) % {"role": Credit.Role(role).label.lower()})
    return str(credited.pop())


def revert_taste(job: Import) -> None:
    written = job.rows.filter(outcome=Outcome.RESTORED)
    for mark in (Mark.NOT_SEEN, *ImportRow.TASTE_RULES):
        # A rule that the member has since switched to the other effect is theirs now.
        entries = (
            job.user.unseen_movies if mark == Mark.NOT_SEEN else job.user.taste_rules.filter(effect=mark)
        )
        changes = written.filter(mark=mark).values_list("change", flat=True)
        for batch in batches(change["id"] for change in changes if change):
            entries.filter(pk__in=batch).delete()
