"""Taking accounts, and with them their ratings, out of the site."""

from collections.abc import Iterator

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.db.models import CharField, QuerySet, Value
from django.db.models.functions import Concat
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from catalog.models import Rating
from catalog.models.ratings import RatingQuerySet
from catalog.ratings.locking import keep_movies_in_place
from catalog.ratings.statistics import count_ratings, discount_ratings
from recommender.feedback.movie_nights import leave_all_nights
from recommender.training.runs.audit import FORMER_STAFF, log_action
from recommender.training.runs.queue import Trigger, note_removal, request_run
from recsite.accounts.models import User
from recsite.core.batches import batches
from recsite.core.database.bulk import TransactionPacer
from recsite.portability.imports.uploads import delete_uploads

ACCOUNTS_AT_ONCE = 200  # Each batch is one transaction, which on SQLite makes other writers wait.


def delete_account(*, user: User) -> None:
    delete_accounts(User.objects.filter(pk=user.pk))


def delete_accounts(users: QuerySet[User]) -> None:
    keep_an_admin(users)
    pacer = TransactionPacer()
    for ids in _batches_of(users):
        with pacer.atomic():
            batch = _locked_with_children(ids)
            ids = [member.pk for member in batch]
            _withdraw(Rating.objects.filter(user__in=ids))
            for member in batch:
                if not member.dataset:
                    leave_all_nights(user=member)
                    delete_uploads(member)
            _keep_audit_log(ids)
            _forget_names(ids)
            User.objects.filter(pk__in=ids).delete()
    request_run(trigger=Trigger.REMOVAL)


def set_suspended(users: QuerySet[User], *, suspended: bool, by: User) -> int:
    """Suspend or reinstate, children's profiles too, and tell how many accounts that changed."""
    if suspended:
        keep_an_admin(users)
    changed = 0
    pacer = TransactionPacer()
    for ids in _batches_of(users):
        with pacer.atomic():
            batch = [user for user in _locked_with_children(ids) if user.is_active == suspended]
            if not suspended:  # A child's profile stays suspended for as long as the parent is.
                batch = [
                    user for user in batch if not user.parent or user.parent.is_active or user.parent in batch
                ]
            ratings = Rating.objects.filter(user__in=batch)
            # Each of these two sees only the ratings of active accounts.
            _withdraw(ratings)
            changed += User.objects.filter(pk__in=[user.pk for user in batch]).update(is_active=not suspended)
            count_ratings(ratings)
            for user in batch:
                log_action(by, user, gettext_noop("Suspended.") if suspended else gettext_noop("Reinstated."))
    if changed:
        request_run(trigger=Trigger.REMOVAL)
    return changed


def _withdraw(ratings: RatingQuerySet) -> None:
    if ratings.filter(user__is_active=True).exists():
        note_removal()
    discount_ratings(ratings)


def _batches_of(users: QuerySet[User]) -> Iterator[list[int]]:
    return batches(list(users.order_by("id").values_list("id", flat=True)), ACCOUNTS_AT_ONCE)


def _locked_with_children(ids: list[int]) -> list[User]:
    """Writing a rating takes the same lock, so none slips in between the count and the change."""
    keep_movies_in_place()
    users = User.objects.order_by("id").select_for_update()
    # In two steps, as only the parent's lock keeps another profile from being added.
    return [*users.filter(pk__in=ids), *users.filter(parent__in=ids).exclude(pk__in=ids)]


def keep_an_admin(leaving: QuerySet[User]) -> None:
    admins = User.objects.members().filter(is_superuser=True, is_staff=True, is_active=True)
    if admins.exists() and not admins.exclude(pk__in=leaving.values("id")).exists():
        raise ValidationError(_("That would leave the site without an admin. Make another one first."))


def _keep_audit_log(ids: list[int]) -> None:
    """Hand what staff did to a nameless stand-in for each, as the log would be deleted with its author."""
    for pk in set(LogEntry.objects.filter(user__in=ids).values_list("user", flat=True)):
        # No name that a person can choose has a space.
        stand_in = User.objects.create_user(
            f"Former staff {pk}", dataset=FORMER_STAFF, rater_id=pk, is_active=False
        )
        LogEntry.objects.filter(user=pk).update(user=stand_in)


def _forget_names(ids: list[int]) -> None:
    kind = ContentType.objects.get_for_model(User)
    entries = LogEntry.objects.filter(content_type=kind, object_id__in=[str(pk) for pk in ids])
    entries.update(object_repr=Concat(Value("Member "), "object_id", output_field=CharField()))
