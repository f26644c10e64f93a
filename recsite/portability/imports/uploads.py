"""Uploaded files, which are kept only while their import needs them."""

from datetime import timedelta
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from catalog.models import Import
from recsite.accounts.models import User

FOLDER = "uploads"
KEEP_UNANSWERED = timedelta(days=7)
KEEP_UNCLAIMED = timedelta(hours=1)  # A file is stored a moment before the row that names it.


def store_upload(file: File) -> str:
    return default_storage.save(f"{FOLDER}/{uuid4().hex}", File(file))


def delete_upload(job: Import) -> None:
    job.upload.delete(save=False)
    Import.objects.filter(pk=job.pk).update(upload="")


def delete_uploads(user: User) -> None:
    for job in user.imports.exclude(upload=""):
        delete_upload(job)


def clear_old_uploads() -> None:
    """Give up on questions that nobody answered, and delete every file that no import needs."""
    now = timezone.now()
    unanswered = Import.objects.filter(status=Import.Status.QUESTION, created_at__lt=now - KEEP_UNANSWERED)
    for language in set(unanswered.values_list("language", flat=True)):
        with translation.override(language or None):
            error = _("The question was not answered in time. Upload the file again.")
        unanswered.filter(language=language).update(status=Import.Status.FAILED, error=error)
    holding = Import.objects.exclude(upload="")
    for job in holding.exclude(status__in=[*Import.ACTIVE, Import.Status.QUESTION]):
        delete_upload(job)
    try:
        names = {f"{FOLDER}/{name}" for name in default_storage.listdir(FOLDER)[1]}
    except FileNotFoundError:
        return
    for name in names - set(holding.values_list("upload", flat=True)):
        if default_storage.get_modified_time(name) < now - KEEP_UNCLAIMED:
            default_storage.delete(name)
