"""Importing a data set: its films, then its raters, ratings and tags."""

import re
from collections import Counter

import numpy as np
import pandas as pd
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from catalog.models import DataSet, Movie, OutsideId, Tag
from catalog.movies.linking import link_records
from catalog.movies.records import MovieRecord
from catalog.movies.refreshing import refresh_movies
from catalog.movies.storing import settle_catalogue, store_records
from catalog.ratings.statistics import recount_spreads
from catalog.sources.bulk_loading import collecting_rarely
from catalog.sources.movielens.identity import is_release, refuse_other_movies, refuse_other_raters
from catalog.sources.movielens.locating import open_files
from catalog.sources.movielens.locking import one_at_a_time
from catalog.sources.movielens.rating_rows import store_ratings
from catalog.sources.movielens.ratings import UNDATED
from catalog.sources.movielens.reading import DataSetContents, read_contents
from recsite.accounts.models import User
from recsite.core.batches import batches
from recsite.core.database.bulk import TransactionPacer, add_rows, create_rows
from recsite.core.progress import ProgressLog, Report, silent

MAX_NAME = 80
TAGS_A_WRITE, TAGS_A_REPORT = 10_000, 200_000


@collecting_rarely()
def import_movielens(source: str, *, name: str | None = None, progress: ProgressLog = silent) -> Report:
    """Import a zip, a folder, or a release to download. A second run adds what is new."""
    if name is not None and not re.fullmatch(rf"[\w.-]{{1,{MAX_NAME}}}", name):
        raise ValidationError(
            {"name": _("A name is up to %(limit)s letters, digits, dots and dashes.") % {"limit": MAX_NAME}}
        )
    with open_files(source, progress) as files:
        progress(_("Reading %(name)s") % {"name": files.name})
        contents = read_contents(files)
    chosen = name is not None
    name = name or re.sub(r"[^\w.]+", "-", files.name.lower()).strip("-")[:MAX_NAME] or "movielens"
    if DataSet.objects.filter(name=name).exclude(sample_loaded=None).exists():
        raise ValidationError(
            {"name": _("“%(name)s” names the site’s own sample. Choose a name with --name.") % {"name": name}}
        )
    # Choosing a name that is in use says that the raters are the same.
    return import_contents(contents, name=name, progress=progress, same_raters=chosen)


def import_contents(
    contents: DataSetContents, *, name: str, progress: ProgressLog, same_raters: bool = True
) -> Report:
    with one_at_a_time(progress):
        if not same_raters:
            refuse_other_raters(name, contents)
        return _store_contents(contents, name, progress)


def _store_contents(contents: DataSetContents, name: str, progress: ProgressLog) -> Report:
    report = Report(
        skipped=Counter(contents.skipped), notes=[_("Raters are named %(name)s-<id>.") % {"name": name}]
    )
    dataset = DataSet.objects.filter(name=name).first() or DataSet(name=name)
    refuse_other_movies(dataset, contents.movies)
    if dataset.unfinished:
        progress(_("Counting the ratings of the import that was cut short"))
        recount_spreads()
    dataset.is_release = dataset.is_release or is_release(contents.movies)
    dataset.unfinished = True  # Until the spreads have caught up with the ratings.
    dataset.save()

    progress(_("Films: %(count)s") % {"count": f"{len(contents.movies):,}"})
    movie_ids = _store_movies(dataset, contents.movies, report)
    raters = np.union1d(pd.unique(contents.ratings.raters), contents.tags["rater"].unique())
    progress(_("Raters: %(count)s") % {"count": f"{len(raters):,}"})
    accounts = _store_raters(name, raters.tolist(), report)
    store_ratings(contents.ratings, accounts, movie_ids, report, progress)
    if len(contents.tags):
        report.done[gettext_noop("tags added")] += _store_tags(contents.tags, accounts, movie_ids, progress)
    settle_catalogue()
    ends_at = max(filter(None, [dataset.ends_at, contents.ends_at]), default=None)
    DataSet.objects.filter(pk=dataset.pk).update(
        unfinished=False, imported_at=timezone.now(), ends_at=ends_at
    )
    return report


def _store_movies(dataset: DataSet, movies: dict[int, MovieRecord], report: Report) -> np.ndarray:
    """Give the movie id of each film, in order."""
    sources = [dataset.id_source, *([OutsideId.MOVIELENS] if dataset.is_release else [])]
    for item_id, record in movies.items():
        record.ids = dict.fromkeys(sources, str(item_id)) | record.ids
        # MovieLens lists a film when it is announced, and seldom corrects its working title or its year.
        record.doubted = frozenset({"title", "year"})
    records = list(movies.values())
    last_year = max(record.year or 0 for record in records) if dataset.is_release and records else None
    links = link_records(records, own_source=dataset.id_source, complete_to=last_year).movie_ids
    stored = store_records(records, links, add=set(range(len(records))) - set(links))
    report.done.update(
        {
            gettext_noop("films added"): stored.added,
            gettext_noop("films already in the catalogue"): len(links),
        }
    )
    movie_ids = [stored.movie_ids[position] for position in range(len(records))]
    if links:
        _prefer_own_imdb_ids(dict(zip(movie_ids, records, strict=True)))
    return np.array(movie_ids)


@transaction.atomic
def _prefer_own_imdb_ids(records: dict[int, MovieRecord]) -> None:
    """A film that came without an IMDb id may since have got one by its title, which is only a guess.

    The guess still finds the film, as IMDb has two ids for many, unless the data set gives it to another.
    """
    unedited = Movie.objects.exclude(edited_fields__icontains='"outside_ids"')
    shown = dict(unedited.values_list("id", "imdb_id"))
    own = {
        pk: value
        for pk, record in records.items()
        if (value := record.ids.get(OutsideId.IMDB)) and pk in shown
    }
    owners, changed = {value: pk for pk, value in own.items()}, []
    for pk, value in own.items():
        if shown[pk] not in ("", value):
            if owner := owners.get(shown[pk]):
                OutsideId.objects.filter(source=OutsideId.IMDB, value=shown[pk]).update(movie_id=owner)
                changed.append(owner)
            Movie.objects.filter(pk=pk).update(imdb_id=value)
            changed.append(pk)
    refresh_movies(changed)


def _store_raters(name: str, raters: list[int], report: Report) -> pd.DataFrame:
    accounts = User.objects.filter(dataset=name)
    known = set(accounts.values_list("rater_id", flat=True))
    others = User.objects.exclude(dataset=name).filter(username__istartswith=f"{name}-")
    taken = {username.lower() for username in others.values_list("username", flat=True)}
    rows, pacer = [], TransactionPacer()
    for rater in (rater for rater in raters if rater not in known):
        username = wanted = f"{name}-{rater}"
        while username.lower() in taken:
            username += "+"
        if username != wanted:
            report.notes.append(
                _("Someone else has the name %(wanted)s, so that rater is %(username)s.")
                % {"wanted": wanted, "username": username}
            )
        rows.append((username, rater))
    for batch in batches(rows):
        with pacer.atomic():
            create_rows(
                User, ["username", "rater_id"], batch, dataset=name, password=UNUSABLE_PASSWORD_PREFIX
            )
    report.done[gettext_noop("raters added")] += len(rows)
    columns = ["rater_id", "id", "is_active"]
    table = pd.DataFrame(accounts.values_list(*columns), columns=columns).set_index("rater_id")
    return table.assign(is_new=~table.index.isin(known))


def _store_tags(
    tags: pd.DataFrame, accounts: pd.DataFrame, movie_ids: np.ndarray, progress: ProgressLog
) -> int:
    added, pacer = 0, TransactionPacer()
    for start in range(0, len(tags), TAGS_A_WRITE):
        if not start % TAGS_A_REPORT:
            progress(_("Tags: %(start)s of %(count)s") % {"start": f"{start:,}", "count": f"{len(tags):,}"})
        part = tags.iloc[start : start + TAGS_A_WRITE]
        rows = zip(
            movie_ids[part["film"]].tolist(),
            accounts["id"].loc[part["rater"]].tolist(),
            part["text"].tolist(),
            (None if time == UNDATED else time for time in part["time"].tolist()),
            strict=True,
        )
        with pacer.atomic():
            added += len(add_rows(Tag, ["movie_id", "user_id", "text", "tagged_at"], rows))
    return added
