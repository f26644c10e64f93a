"""Who did what, kept in the admin's own log."""

from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import Model
from django.utils import translation
from django.utils.translation import gettext_noop

from recsite.accounts.models import User

FORMER_STAFF = "former staff"  # The `dataset` of the stand-ins who sign the entries of deleted accounts.


def log_action(user: User, subject: Model, message: str) -> None:
    """Subjects are named by number, so that the log doesn't keep the name of a deleted account.

    The log is kept in English, and translated as it is read.
    """
    with translation.override(None):
        name = (
            gettext_noop("Member %(pk)s") % {"pk": subject.pk} if isinstance(subject, User) else str(subject)
        )
    LogEntry.objects.create(
        user=user,
        content_type=ContentType.objects.get_for_model(subject),
        object_id=str(subject.pk),
        object_repr=name,
        action_flag=CHANGE,
        change_message=message,
    )
