"""The four kinds of online work, each cut into steps that can be done and remembered one by one."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from catalog.models import Credit, Movie, MovieQuerySet, OnlineUpdate, OutsideId
from catalog.movies.linking import link_records
from catalog.movies.records import POSTER_PATH, MovieRecord
from catalog.movies.refreshing import refresh_movies
from catalog.movies.storing import store_records, worth_adding
from catalog.search.matching import MovieQuery
from catalog.search.wanted import wanted_movies
from catalog.sources.online import wikidata
from catalog.sources.online.service import Service
from recsite.core.batches import batches
from recsite.core.bulk import add_rows
from recsite.core.progress import Report

DAY = timedelta(days=1)
WIKIDATA_GAP_SECONDS = 1.0
TMDB_GAP_SECONDS = 0.05  # Half of the 40 requests a second that TMDB allows.
QUESTIONS_A_STEP = 25
YEARS_OF_AN_EMPTY_CATALOGUE = 30


@dataclass(frozen=True)
class Step:
    label: str
    keys: list[str]  # Of its LookUp rows.
    run: Callable[[], timedelta]  # Does the work, and tells how long the answer stays good.


class Stages:
    """Each public method gives a stage's steps, without the questions whose keys are in `asked`."""

    def __init__(self, report: Report, busy_for: Callable[[float], None]) -> None:
        self.report = report
        self.wikidata = Service(
            "Wikidata", settings.WIKIDATA_URL, gap=WIKIDATA_GAP_SECONDS, busy_for=busy_for
        )
        self.tmdb = Service(
            "TMDB", settings.TMDB_URL, gap=TMDB_GAP_SECONDS, busy_for=busy_for, token=settings.TMDB_TOKEN
        )

    def wanted(self, asked: set[str]) -> Iterator[Step]:
        queries = {f"wanted:{hashlib.sha256(repr(q).encode()).hexdigest()[:32]}": q for q in wanted_movies()}
        for keys in batches((key for key in queries if key not in asked), QUESTIONS_A_STEP):
            run = partial(self._add_wanted, [queries[key] for key in keys])
            yield Step("Looking up films that members are waiting for", keys, run)

    def years(self, asked: set[str]) -> Iterator[Step]:
        for year in range(timezone.now().year, _first_year() - 1, -1):
            if (key := f"year:{year}") not in asked:
                yield Step(f"Adding the notable films of {year}", [key], partial(self._add_year, year))

    def credits(self, asked: set[str]) -> Iterator[Step]:
        cast = Credit.objects.filter(movie=OuterRef("pk"), role=Credit.Role.ACTOR)
        movies = Movie.objects.filter(~Exists(cast) | Q(labelled_fields__icontains='"cast"'))
        return _movie_steps("credits", movies.exclude(edited_fields__icontains='"cast"'), asked, self._fill)

    def posters(self, asked: set[str]) -> Iterator[Step]:
        ids = OutsideId.objects.filter(movie=OuterRef("pk"), source__in=[OutsideId.IMDB, OutsideId.TMDB])
        movies = _open_to_posters().filter(Exists(ids)) if settings.TMDB_TOKEN else Movie.objects.none()
        return _movie_steps("posters", movies, asked, self._fetch_posters)

    def _add_wanted(self, queries: list[MovieQuery]) -> timedelta:
        self._store(wikidata.find_movies(self.wikidata, queries), add=True)
        return 7 * DAY

    def _add_year(self, year: int) -> timedelta:
        items = wikidata.find_notable(self.wikidata, year)
        known = OutsideId.objects.filter(source=OutsideId.WIKIDATA, value__in=items)
        new = set(items) - set(known.values_list("value", flat=True))
        self._store(wikidata.read_records(self.wikidata, new), add=True)
        if not items:
            return DAY  # An empty answer may be the service's fault.
        return 7 * DAY if year >= timezone.now().year - 1 else 180 * DAY

    def _fill(self, movie_ids: list[int]) -> timedelta:
        movies = Movie.objects.filter(pk__in=movie_ids).prefetch_related("other_titles", "outside_ids")
        queries = [
            MovieQuery([movie.title, *map(str, movie.other_titles.all())], movie.year, _ids(movie))
            for movie in movies
        ]
        self._store(wikidata.find_movies(self.wikidata, queries), add=False)
        return 90 * DAY

    def _store(self, records: list[MovieRecord], *, add: bool) -> None:
        if records:
            links = link_records(records, loosely=True)
            stored = store_records(records, links.movie_ids, add=worth_adding(records, links) if add else ())
            self.report.done.update({"films added": stored.added, "films given new details": stored.changed})
            self.report.skipped["films that could not be told apart from another"] += len(links.doubtful)

    def _fetch_posters(self, movie_ids: list[int]) -> timedelta:
        movies = Movie.objects.filter(pk__in=movie_ids).prefetch_related("outside_ids")
        answers = {movie.pk: self._ask_tmdb(_ids(movie)) for movie in movies}
        with transaction.atomic():
            changed = []
            for pk, answer in answers.items():
                path = str(answer.get("poster_path"))
                path = path if re.fullmatch(POSTER_PATH, path) else ""
                if answer and _open_to_posters().filter(pk=pk).exclude(poster_path=path).update(
                    poster_path=path
                ):
                    changed.append(pk)
            self.report.done["posters changed"] += len(changed)
            open_to_ids = Movie.objects.filter(pk__in=answers).exclude(edited_fields__icontains="outside_ids")
            rows = [
                (pk, OutsideId.TMDB, str(answers[pk]["id"]))
                for pk in open_to_ids.values_list("id", flat=True)
                if isinstance(answers[pk].get("id"), int)
            ]
            refresh_movies(changed + add_rows(OutsideId, ["movie_id", "source", "value"], rows))
        return 150 * DAY  # Posters get replaced, and TMDB's terms limit how long its data may be kept.

    def _ask_tmdb(self, ids: dict[str, str]) -> dict[str, object]:
        # The IMDb id first: the TMDB ids of data sets are often stale, or those of a series.
        if OutsideId.IMDB in ids:
            answer = self.tmdb.ask(
                "GET", f"/find/{ids[OutsideId.IMDB]}", params={"external_source": "imdb_id"}
            )
            return next(iter((answer or {}).get("movie_results") or []), {})
        return (self.tmdb.ask("GET", f"/movie/{ids[OutsideId.TMDB]}") or {}) if OutsideId.TMDB in ids else {}


def _movie_steps(
    what: str, movies: MovieQuerySet, asked: set[str], run: Callable[[list[int]], timedelta]
) -> Iterator[Step]:
    best_known = movies.best_known_first().values_list("id", flat=True)
    movie_ids = [pk for pk in best_known if f"{what}:{pk}" not in asked]
    for number, batch in enumerate(batches(movie_ids, QUESTIONS_A_STEP)):
        label = f"Looking for {what}: {len(movie_ids) - number * QUESTIONS_A_STEP:,} films to go"
        yield Step(label, [f"{what}:{pk}" for pk in batch], partial(run, batch))


def _open_to_posters() -> MovieQuerySet:
    return Movie.objects.exclude(edited_fields__icontains="poster_path")


def _ids(movie: Movie) -> dict[str, str]:
    return {row.source: row.value for row in sorted(movie.outside_ids.all(), key=lambda row: -row.pk)}


def _first_year() -> int:
    """Give the last year that the catalogue covered well at first. A few newer films don't count."""
    update = OnlineUpdate.objects.get()
    if update.first_year is None:
        movies = Counter(Movie.objects.filter(year__lte=timezone.now().year).values_list("year", flat=True))
        covered = [year for year, count in movies.items() if year and count * 3 >= max(movies.values())]
        update.first_year = max(covered, default=timezone.now().year - YEARS_OF_AN_EMPTY_CATALOGUE)
        update.save(update_fields=["first_year"])
    return update.first_year
