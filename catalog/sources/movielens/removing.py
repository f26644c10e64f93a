"""Removing a data set's raters. Its films stay."""

from collections.abc import Iterator, Sequence

from django.core.exceptions import ValidationError
from django.db.models import Count
from django.utils import timezone
from django.utils.translation import gettext_noop

from catalog.models import DataSet, Rating
from catalog.ratings.statistics import discount_ratings, recount_spreads, update_sort_keys
from catalog.sources.movielens.locking import one_at_a_time
from recsite.accounts.models import User
from recsite.core.batches import batches
from recsite.core.database.bulk import TransactionPacer
from recsite.core.progress import ProgressLog, Report, silent

RATINGS_A_TRANSACTION, RATERS_A_TRANSACTION = 30_000, 500


def remove_raters(*, name: str, only: Sequence[int] | None = None, progress: ProgressLog = silent) -> Report:
    """Delete the raters, or `only` these accounts of theirs, with their ratings and tags.

    If it is cut short, running it again finishes it.
    """
    with one_at_a_time(progress):
        return _remove(name, only, progress)


def _remove(name: str, only: Sequence[int] | None, progress: ProgressLog) -> Report:
    dataset = DataSet.objects.filter(name=name).first()
    if dataset is None:
        names = ", ".join(DataSet.objects.values_list("name", flat=True)) or "none"
        raise ValidationError({"name": f"There is no data set “{name}”. Those imported are: {names}."})
    if dataset.unfinished:
        recount_spreads()
    DataSet.objects.filter(pk=dataset.pk).update(raters_removed_at=timezone.now(), unfinished=False)
    report, pacer = Report(), TransactionPacer()
    report.done.update({gettext_noop("raters removed"): 0, gettext_noop("ratings removed"): 0})
    raters = User.objects.filter(dataset=name)
    ids = list(raters.order_by("rater_id").values_list("id", flat=True)) if only is None else only
    for batch in _small_batches(ids):
        with pacer.atomic():
            ratings = Rating.objects.filter(user_id__in=batch)
            discount_ratings(ratings)
            report.done[gettext_noop("ratings removed")] += ratings.delete()[0]
            raters.filter(pk__in=batch).delete()
        report.done[gettext_noop("raters removed")] += len(batch)
        progress(f"Raters removed: {report.done['raters removed']:,} of {len(ids):,}")
    update_sort_keys()
    report.notes.append("The recommendations forget them at the next training. `retrain` starts it now.")
    return report


def _small_batches(ids: Sequence[int]) -> Iterator[list[int]]:
    for group in batches(ids, RATERS_A_TRANSACTION):
        sizes = dict(
            Rating.objects.filter(user_id__in=group).values_list("user_id").annotate(size=Count("*"))
        )
        batch, rows = [], 0
        for pk in group:
            batch.append(pk)
            rows += sizes.get(pk, 0)
            if rows >= RATINGS_A_TRANSACTION or pk == group[-1]:
                yield batch
                batch, rows = [], 0
