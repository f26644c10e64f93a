"""The stages that ask a web service, each cut into steps that can be done and remembered one by one."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from catalog.models import Movie, MovieQuerySet, OnlineUpdate, OutsideId, Rating, WatchlistEntry
from catalog.movies.records import MovieRecord
from catalog.movies.storing import PUBLIC_SOURCES, store_records
from catalog.search.matching import MovieQuery
from catalog.search.wanted import wanted_movies
from catalog.sources.online import posters, wikidata, wikipedia
from catalog.sources.online.asking import owners_contact
from catalog.sources.online.reconciling import store_findings
from catalog.sources.online.service import Service, Unauthorized
from recsite.accounts.models import User
from recsite.core.batches import batches
from recsite.core.progress import Report

DAY = timedelta(days=1)
WIKIMEDIA_GAP_SECONDS = 1.0
TMDB_GAP_SECONDS = 0.05  # Half of the 40 requests a second that TMDB allows.
TITLES_A_STEP, MOVIES_A_STEP = 25, 100
# The rest of a large release has a rating or two each, and its credits would triple the work and the memory.
DETAILED_MOVIES = 25_000
WELL_KNOWN = 0.4  # The fame of a film with twenty sitelinks
YEARS_OF_AN_EMPTY_CATALOGUE = 30


@dataclass(frozen=True)
class StageStep:
    label: str
    keys: list[str]  # Of its LookUp rows.
    run: Callable[[], timedelta]  # Does the work, and tells how long the answer stays good.


class Stages:
    """Each public method gives a stage's steps, without the questions whose keys are in `asked`."""

    def __init__(self, report: Report, check: Callable[[], None]) -> None:
        self.report = report
        wikimedia = partial(Service, gap=WIKIMEDIA_GAP_SECONDS, check=check, contact=owners_contact())
        self.wikidata = wikimedia("Wikidata", settings.WIKIDATA_URL)
        self.wikipedia = wikimedia("Wikipedia", settings.WIKIPEDIA_URL)
        self.tmdb = Service(
            "TMDB", settings.TMDB_URL, gap=TMDB_GAP_SECONDS, check=check, token=settings.TMDB_TOKEN
        )

    def wanted(self, asked: set[str]) -> Iterator[StageStep]:
        queries = {f"wanted:{hashlib.sha256(repr(q).encode()).hexdigest()[:32]}": q for q in wanted_movies()}
        keys = [key for key in queries if key not in asked]
        for number, batch in enumerate(batches(keys, TITLES_A_STEP)):
            label = _("Looking up members’ films: %(count)s to go") % {
                "count": f"{len(keys) - number * TITLES_A_STEP:,}"
            }
            yield StageStep(label, batch, partial(self._add_wanted, [queries[key] for key in batch]))

    def years(self, asked: set[str]) -> Iterator[StageStep]:
        for year in range(timezone.now().year, _first_year() - 1, -1):
            if (key := f"year:{year}") not in asked:
                yield StageStep(
                    _("Adding the notable films of %(year)s") % {"year": year},
                    [key],
                    partial(self._add_year, year),
                )

    def details(self, asked: set[str]) -> Iterator[StageStep]:
        return _movie_steps("details", _worth_details(), asked, self._fill_details)

    def plots(self, asked: set[str]) -> Iterator[StageStep]:
        open_to_plots = Q(plot="") | ~Q(plot_url="") | Q(labelled_fields__icontains='"plot"')
        movies = _worth_details().filter(open_to_plots, _has_id(OutsideId.WIKIDATA))
        return _movie_steps(
            "plots", movies.exclude(edited_fields__icontains='"plot"'), asked, self._fill_plots
        )

    def posters(self, asked: set[str]) -> Iterator[StageStep]:
        movies = posters.open_to_posters().filter(_has_id(OutsideId.IMDB, OutsideId.TMDB))
        return _movie_steps(
            "posters", movies if settings.TMDB_TOKEN else movies.none(), asked, self._fill_posters
        )

    def _add_wanted(self, queries: list[MovieQuery]) -> timedelta:
        store_findings(wikidata.find_movies(self.wikidata, queries), self.report)
        return 7 * DAY

    def _add_year(self, year: int) -> timedelta:
        items = wikidata.find_notable(self.wikidata, year)
        known = OutsideId.objects.filter(source=OutsideId.WIKIDATA, value__in=items)
        new = set(items) - set(known.values_list("value", flat=True))
        store_findings(wikidata.read_items(self.wikidata, new), self.report)
        if not items:
            return DAY  # An empty answer may be the service's fault.
        return 7 * DAY if _is_recent(year) else 180 * DAY

    def _fill_details(self, movie_ids: list[int]) -> timedelta:
        movies = Movie.objects.filter(pk__in=movie_ids).prefetch_related("other_titles", "outside_ids")
        queries = [
            MovieQuery([movie.title, *map(str, movie.other_titles.all())], movie.year, _ids(movie))
            for movie in movies
        ]
        store_findings(wikidata.find_movies(self.wikidata, queries), self.report, only_for=movie_ids)
        return 14 * DAY if any(_is_recent(movie.year) for movie in movies) else 90 * DAY

    def _fill_plots(self, movie_ids: list[int]) -> timedelta:
        movies = Movie.objects.filter(pk__in=movie_ids).prefetch_related("outside_ids")
        by_item = {_ids(movie).get(OutsideId.WIKIDATA, ""): movie for movie in movies}
        articles = wikidata.find_articles(self.wikidata, by_item)
        premises = wikipedia.read_premises(self.wikipedia, articles.values())
        records, links = list[MovieRecord](), {}
        for item, article in articles.items():
            movie, plot = by_item[item], premises.get(article, "")
            if not plot and not movie.plot and movie.fame >= WELL_KNOWN:
                plot = wikipedia.read_opening(self.wikipedia, article)
            if plot:
                links[len(records)], url = movie.pk, wikipedia.article_url(article)
                records.append(MovieRecord("", plot=plot, plot_url=url, corrected=frozenset({"plot"})))
        self.report.done[gettext_noop("plots changed")] += store_records(records, links).changed
        return 30 * DAY if any(_is_recent(movie.year) for movie in movies) else 180 * DAY

    def _fill_posters(self, movie_ids: list[int]) -> timedelta:
        movies = Movie.objects.filter(_has_id(OutsideId.IMDB, OutsideId.TMDB), pk__in=movie_ids)
        try:
            answers = {
                movie.pk: self.tmdb.ask("GET", posters.poster_request(_ids(movie)))
                for movie in movies.order_by("id").prefetch_related("outside_ids")
            }
        except Unauthorized:
            posters.drop_lapsed_posters(token_is_void=True)
            raise
        self.report.done[gettext_noop("posters changed")] += posters.store_posters(answers)
        return posters.ASK_AGAIN_AFTER


def _movie_steps(
    what: str, movies: MovieQuerySet, asked: set[str], run: Callable[[list[int]], timedelta]
) -> Iterator[StageStep]:
    """Recent films go first and apart, since they are asked about again sooner."""
    due = [
        row for row in movies.best_known_first().values_list("id", "year") if f"{what}:{row[0]}" not in asked
    ]
    left = len(due)
    for recent in (True, False):
        for batch in batches((pk for pk, year in due if _is_recent(year) == recent), MOVIES_A_STEP):
            keys = [f"{what}:{pk}" for pk in batch]
            yield StageStep(
                _("Looking for %(what)s: %(left)s films to go") % {"what": what, "left": f"{left:,}"},
                keys,
                partial(run, batch),
            )
            left -= len(batch)


def _worth_details() -> MovieQuerySet:
    """The best known films, any that are model-labelled or have a Wikidata id, and members' own choices."""
    members = User.objects.members().values("id")
    return Movie.objects.filter(
        Q(pk__in=Movie.objects.best_known_first().values("id")[:DETAILED_MOVIES])
        | ~Q(labelled_fields=[])
        | Q(pk__in=OutsideId.objects.filter(source=OutsideId.WIKIDATA).values("movie_id"))
        | Q(pk__in=Rating.objects.filter(user__in=members).values("movie_id"))
        | Q(pk__in=WatchlistEntry.objects.values("movie_id"))
    )


def _is_recent(year: int | None) -> bool:
    return year is not None and year >= timezone.now().year - 1


def _has_id(*sources: str) -> Exists:
    return Exists(OutsideId.objects.filter(movie=OuterRef("pk"), source__in=sources))


def _ids(movie: Movie) -> dict[str, str]:
    rows = sorted(movie.outside_ids.all(), key=lambda row: -row.pk)
    return {row.source: row.value for row in rows if row.source in PUBLIC_SOURCES}


def _first_year() -> int:
    """Give the last year that the catalogue covered well at first. The starter catalogue has only a few."""
    update = OnlineUpdate.objects.get()
    if update.first_year is None:
        recorded = Movie.objects.exclude(labelled_fields__icontains='"year"')
        movies = Counter(recorded.filter(year__lte=timezone.now().year).values_list("year", flat=True))
        covered = [year for year, count in movies.items() if year and count * 3 >= max(movies.values())]
        update.first_year = max(covered, default=timezone.now().year - YEARS_OF_AN_EMPTY_CATALOGUE)
        update.save(update_fields=["first_year"])
    return update.first_year
