"""Filling the catalogue from the offline sources: the public records, then the starter catalogue."""

from collections.abc import Callable

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from catalog.models import Movie, OutsideId
from catalog.movies.linking import link_records
from catalog.movies.records import MovieRecord
from catalog.movies.storing import settle_catalogue, store_records, worth_adding
from catalog.sources.bulk_loading import collecting_rarely
from catalog.sources.public_records import read_public_records
from catalog.sources.starter.table import read_starter_records
from recsite.core.progress import ProgressLog, Report, silent

Choice = Callable[[MovieRecord], bool]


def enrich(*, add_films: bool = False, progress: ProgressLog = silent) -> Report:
    """Fill the gaps in the catalogue's films. With `add_films`, also add the films that it lacks."""
    return enrich_and_add(lambda record: add_films, progress)


@collecting_rarely()
def enrich_and_add(is_wanted: Choice, progress: ProgressLog) -> Report:
    report, matched = Report(), set[int]()
    for name, read, own_source in (
        (gettext_noop("the public-domain film records"), read_public_records, ""),
        (gettext_noop("the starter catalogue"), read_starter_records, OutsideId.STARTER),
    ):
        progress(_("Reading %(name)s") % {"name": _(name)})
        records = read()
        links = link_records(records, own_source=own_source, loosely=True, warily=not own_source)
        missing = [at for at in worth_adding(records, links) if is_wanted(records[at])]
        progress(
            _("Storing the details of %(count)s films")
            % {"count": f"{len(links.movie_ids) + len(missing):,}"}
        )
        stored = store_records(records, links.movie_ids, add=missing)
        matched.update(stored.movie_ids.values())
        report.done.update({gettext_noop("films matched to %(name)s") % {"name": name}: len(links.movie_ids)})
        report.done.update(
            {
                gettext_noop("films given new details"): stored.changed,
                gettext_noop("films added"): stored.added,
            }
        )
        report.skipped[gettext_noop("records that could not be told apart from another film")] += len(
            links.doubtful
        )
    settle_catalogue()
    report.skipped[gettext_noop("films that have no record")] = Movie.objects.count() - len(matched)
    return report
