"""Asking for online work. The request is a row, so it outlives a lost message or a killed worker."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import EmailValidator, URLValidator
from django.db import transaction
from django.utils.translation import gettext as _

from catalog.models import OnlineUpdate
from recsite.core.database.locks import Lock
from recsite.core.queueing import queue_task

# In the order of work. With the ratings come most films, so fewer of members' titles need be sent anywhere.
STAGES = ("ratings", "wanted", "years", "details", "plots", "posters", "training")
CATALOGUE_STAGES = STAGES[1:-1]
MOST_RATINGS = 100_000_000
UPDATING = Lock("update")  # Held by the one process that does the work.


def current_update() -> OnlineUpdate:
    return OnlineUpdate.objects.first() or OnlineUpdate(pk=1)


@contextmanager
def changing_update() -> Iterator[OnlineUpdate]:
    with transaction.atomic():
        update = OnlineUpdate.objects.select_for_update().get_or_create(pk=1)[0]
        yield update
        update.stages = [stage for stage in STAGES if stage in update.stages]
        update.save()


def ask_for(stages: Iterable[str]) -> None:
    """Add to the work under way, or else begin a new report."""
    with changing_update() as update:
        if not update.stages and not update.stopped_stages:
            update.finished_stages, update.report, update.problems = [], {}, []
        update.stages = [*update.stages, *stages]
        update.stopped_stages = [stage for stage in update.stopped_stages if stage not in update.stages]


def ask_for_update(
    *, most_ratings: int | None = None, release_path: str = "", contact: str = "", look_up_wanted: bool = True
) -> None:
    """Ask for everything. A limit of no ratings leaves GroupLens out. The limit and the contact are kept."""
    if most_ratings is not None and not 0 <= most_ratings <= MOST_RATINGS:
        text = _("Give a number of ratings from 0 to %(limit)s.") % {"limit": f"{MOST_RATINGS:,}"}
        raise ValidationError({"most_ratings": text})
    release = Path(release_path).expanduser().resolve() if release_path else None
    if release and not release.exists():
        raise ValidationError(
            {"release_path": _("There is no file or folder “%(path)s”.") % {"path": release}}
        )
    if contact:
        check_contact(contact)
    with changing_update() as update:
        update.most_ratings = update.most_ratings if most_ratings is None else most_ratings
        if release and not update.most_ratings:
            raise ValidationError({"most_ratings": _("To load a release, give a number of ratings above 0.")})
        if release or "ratings" not in [*update.stages, *update.stopped_stages]:
            update.release_path = str(release or "")
        update.contact = contact or update.contact
        left_out = {"ratings": not update.most_ratings, "wanted": not look_up_wanted}
        left_out["posters"] = not settings.TMDB_TOKEN
        if not update.stages and not update.stopped_stages:
            update.finished_stages, update.report = [], {}
        update.stages = [stage for stage in STAGES if not left_out.get(stage)]
        update.stopped_stages, update.problems = [], []


def check_contact(contact: str) -> None:
    try:
        (URLValidator(["http", "https"]) if "://" in contact else EmailValidator())(contact)
    except ValidationError:
        raise ValidationError({"contact": _("Give an e-mail address or a web address.")}) from None
    if len(contact) > OnlineUpdate.MAX_CONTACT or not contact.isascii():
        text = _("An address may have up to %(limit)s ASCII characters.") % {
            "limit": OnlineUpdate.MAX_CONTACT
        }
        raise ValidationError({"contact": text})


def owners_contact() -> str:
    """Wikimedia wants the address of whoever runs a client, and sets a low limit for those that give none."""
    public_url = settings.SITE_URL if settings.SITE_URL.startswith("https:") else ""
    return settings.CONTACT or current_update().contact or public_url


def stop_update() -> None:
    """The work ends within seconds, or once the request or the training that it is waiting for has."""
    with changing_update() as update:
        update.stages, update.stopped_stages = [], sorted({*update.stopped_stages, *update.stages})


def resume_update() -> None:
    with changing_update() as update:
        update.stages, update.stopped_stages = [*update.stages, *update.stopped_stages], []
        update.problems = [[text, stage] for text, stage in update.problems if stage not in update.stages]


def wake_worker() -> None:
    """A member waits for a look-up, so that alone doesn't queue behind training."""
    is_look_up = current_update().stages == ["wanted"]
    queue_task("catalog.tasks.look_up_wanted" if is_look_up else "catalog.tasks.update_catalogue")
