"""Putting what Wikidata says into the catalogue: new films, corrections and merges."""

from collections.abc import Container, Iterable, Sequence

from django.db.models import Q
from django.utils.translation import gettext_noop

from catalog.models import Credit, Movie, OutsideId, name_key
from catalog.movies.linking import find_twins, link_records
from catalog.movies.merging import merge_movies
from catalog.movies.records import MovieRecord
from catalog.movies.storing import PUBLIC_SOURCES, store_records, worth_adding
from catalog.sources.online.wikidata_items import Finding
from recsite.core.batches import batches
from recsite.core.progress import Report


def store_findings(
    findings: Sequence[Finding], report: Report, *, only_for: Iterable[int] | None = None
) -> None:
    """Films that are out are added, unless the findings were asked for `only_for` some movie ids."""
    if not findings:
        return
    records = [finding.record for finding in findings]
    near = _near_movies(records)
    links = link_records(records, loosely=True, among=None if only_for is None else near.union(only_for))
    twins = find_twins(records, links.movie_ids, among=near)
    for position, twin in twins.items():
        # The older one is the one that members know, under the title that they know.
        keep, duplicate = Movie.objects.filter(pk__in=[twin, links.movie_ids[position]]).order_by("id")
        merge_movies(keep=keep, duplicates=[duplicate])
        links.movie_ids[position] = keep.pk
        report.done[gettext_noop("duplicates merged")] += 1
    _spare_movielens(records, links.movie_ids, merged=twins.keys())
    new = worth_adding(records, links) if only_for is None else []
    released = [position for position in new if not findings[position].is_announced]
    stored = store_records(records, links.movie_ids, add=released)
    report.done.update(
        {gettext_noop("films added"): stored.added, gettext_noop("films given new details"): stored.changed}
    )
    report.skipped[gettext_noop("films that are not out yet")] += len(new) - len(released)
    report.skipped[gettext_noop("films that could not be told apart from another")] += len(links.doubtful)


def _near_movies(records: Sequence[MovieRecord]) -> set[int]:
    """Give the films that share an id or a director with a record, which spares reading the catalogue."""
    near: set[int] = set()
    for batch in batches(records, 500):
        held = Q()
        for source in PUBLIC_SOURCES:
            held |= Q(
                source=source, value__in=[record.ids[source] for record in batch if source in record.ids]
            )
        keys = {name_key(name) for record in batch for name in record.directors}
        directed = Credit.objects.filter(role=Credit.Role.DIRECTOR, person__name_key__in=keys)
        for rows in (OutsideId.objects.filter(held), directed):
            near.update(rows.values_list("movie_id", flat=True))
    return near


def _spare_movielens(records: Sequence[MovieRecord], links: dict[int, int], merged: Container[int]) -> None:
    """Leave a data set's films their titles and genres, and a year that may just be a festival's."""
    rated = Movie.objects.filter(pk__in=links.values(), outside_ids__source__startswith="dataset:")
    years = dict(rated.values_list("id", "year"))
    for position, pk in links.items():
        if pk in years:
            record = records[position]
            is_near = position not in merged and abs((record.year or 0) - (years[pk] or 0)) <= 1
            record.corrected -= {"title", "genres", *(["year"] if is_near else [])}
