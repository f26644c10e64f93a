"""Giving the site GroupLens's newest release, in place of the sample's raters and an earlier update's."""

import shutil
from datetime import date, timedelta

import pandas as pd
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from catalog.models import DataSet, DeletedId, Rating
from catalog.sources.movielens.downloading import DownloadError, download_release, find_newest_release
from catalog.sources.movielens.importing import import_contents
from catalog.sources.movielens.locating import open_files
from catalog.sources.movielens.reading import DataSetContents, read_contents
from catalog.sources.movielens.removing import remove_raters
from catalog.sources.tables import file_error
from recsite.accounts.models import User
from recsite.core.progress import ProgressLog, Report

SAME_EDITION = timedelta(days=31)  # The most between a release's last rating and the day it was made.


def update_ratings(*, most_ratings: int, source: str, progress: ProgressLog) -> Report:
    """Load the zip or folder at `source`, or else download. Running it again finishes what was cut short."""
    if source:
        return _load(source, most_ratings, progress)
    progress(_("Asking GroupLens for its newest release"))
    release = find_newest_release()
    if held := _already_here(release.made_on, most_ratings):
        return Report(notes=[_("GroupLens has nothing newer than the data set “%(held)s”.") % {"held": held}])
    folder = settings.DATA_DIR / "downloads" / f"{release.name}-{release.made_on}"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        report = _load(str(download_release(release.name, folder, progress)), most_ratings, progress)
    except ValidationError as error:
        if not isinstance(error, DownloadError):  # The zip is damaged, so the next run must fetch it again.
            shutil.rmtree(folder)
        raise
    shutil.rmtree(folder.parent)
    return report


def _already_here(made_on: date, most_ratings: int) -> DataSet | None:
    """A release that the owner imported whole counts too: its raters would otherwise be here twice."""
    current = DataSet.objects.filter(ends_at__date__gte=made_on - SAME_EDITION, unfinished=False)
    whole = Q(from_update=False, is_release=True, raters_removed_at=None)
    return current.filter(whole | Q(most_ratings=most_ratings)).first()


def _load(source: str, most_ratings: int, progress: ProgressLog) -> Report:
    deleted = set(DeletedId.objects.values_list("source", "value"))
    with open_files(source, progress) as files:
        contents = read_contents(files, most_ratings=most_ratings, without_ids=deleted, progress=progress)
    if contents.ends_at is None:
        raise file_error(
            _("%(name)s has no dated rating. Load it with import_movielens.") % {"name": files.name}
        )
    held = _already_here(contents.ends_at.date(), most_ratings)
    if held and not held.from_update:
        return Report(
            notes=[
                _("%(name)s is no newer than the data set “%(held)s”.") % {"name": files.name, "held": held}
            ]
        )
    # Each edition numbers its raters afresh, so each has a name of its own.
    name = f"movielens-{contents.ends_at:%Y-%m}"
    DataSet.objects.update_or_create(name=name, defaults={"from_update": True, "most_ratings": None})
    removals = []
    if left_out := _raters_left_out(name, contents):
        removals.append(remove_raters(name=name, only=left_out, progress=progress))
    report = import_contents(contents, name=name, progress=progress)
    del contents
    # Last, so that the site is never without ratings.
    replaced = DataSet.objects.filter(Q(from_update=True) | Q(sample_loaded__isnull=False)).exclude(name=name)
    for old in replaced.filter(Exists(User.objects.filter(dataset=OuterRef("name")))):
        removals.append(remove_raters(name=old.name, progress=progress))
    for removal in removals:
        report.done[gettext_noop("earlier raters removed")] += removal.done["raters removed"]
    DataSet.objects.filter(name=name).update(most_ratings=most_ratings, raters_removed_at=None)
    return report


def _raters_left_out(name: str, contents: DataSetContents) -> list[int]:
    """Give the accounts whose ratings an update with a higher limit took."""
    raters = User.objects.filter(Exists(Rating.objects.filter(user=OuterRef("pk"))), dataset=name)
    chosen = set(pd.unique(contents.ratings.raters).tolist())
    return [pk for pk, rater in raters.values_list("id", "rater_id") if rater not in chosen]
