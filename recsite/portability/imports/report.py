"""What became of each row of an import."""

from __future__ import annotations

from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext_lazy

from catalog.models import Import, ImportRow

Mark, Outcome = ImportRow.Mark, ImportRow.Outcome

WHY: dict[str, str] = {
    Outcome.AMBIGUOUS: "ambiguous",
    Outcome.MISSING: "not in the catalogue",
    Outcome.NOT_A_FILM: "not a film",
    Outcome.BAD_ROW: "bad row",
    Outcome.SKIPPED: "skipped",
}
# Rows that were applied, but that the member may want to look at.
TO_CHECK = {
    "year_off": (gettext_lazy("Matched to a film one year off"), Q(year_off=True)),
    "year_assumed": (gettext_lazy("Had no year, and went to the best-known film"), Q(year_assumed=True)),
    "adjusted": (
        gettext_lazy("Rounded, or left undated"),
        ~Q(note="") & ~Q(outcome__in=[Outcome.BAD_ROW, Outcome.REPEAT, Outcome.SKIPPED, Outcome.MISSING]),
    ),
}
_SELECTIONS = TO_CHECK | {
    "added": (
        gettext_lazy("Added as films of your own"),
        Q(movie__owner__isnull=False) & ~Q(outcome=Outcome.REPEAT),
    ),
    "reviewed": (gettext_lazy("Chosen or skipped by you"), Q(reviewed=True)),
}
GROUPS = dict(Outcome.choices) | {name: label for name, (label, _) in _SELECTIONS.items()}


def rows_in(job: Import, group: str | None) -> QuerySet[ImportRow]:
    """Give the rows of one of GROUPS, or all, in the file's order."""
    condition = _SELECTIONS[group][1] if group in _SELECTIONS else Q(outcome=group) if group else Q()
    return job.rows.filter(condition).select_related("movie").order_by("id")


def count_outcomes(job: Import) -> dict[str, int]:
    """Count the rows by outcome. Every row has exactly one."""
    counts = dict(job.rows.order_by().values_list("outcome").annotate(Count("id")))
    return {outcome: counts[outcome] for outcome in Outcome.values if outcome in counts}


def count_selections(job: Import) -> dict[str, int]:
    """Count the rows in each of the GROUPS that is no outcome."""
    return job.rows.aggregate(
        **{f"{name}_rows": Count("id", filter=condition) for name, (_, condition) in _SELECTIONS.items()}
    )


def without_ratings(job: Import) -> list[tuple[ImportRow, str]]:
    """List the rows that gave no rating, with the reason, and each film once."""
    unrated = [Mark.WATCHED, Mark.NOTHING]
    rows = rows_in(job, None).filter(Q(outcome__in=WHY) | Q(mark__in=unrated)).exclude(outcome=Outcome.REPEAT)
    unread = (Outcome.NOT_A_FILM, Outcome.BAD_ROW)
    first_part: dict[object, str] = {}  # Several files of a ZIP can name one film.
    return [
        (row, WHY[row.outcome] if row.mark not in unrated or row.outcome in unread else "no rating")
        for row in rows
        if first_part.setdefault((row.title or row.pk, row.year, str(row.ids)), row.part) == row.part
    ]
