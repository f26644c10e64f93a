"""Starting, joining and leaving a movie night."""

import secrets

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from catalog.ratings.locking import keep_movies_in_place
from recommender.models import MovieNight
from recommender.models.nights import INVITATION_LIFETIME
from recsite.accounts.models import User
from recsite.core.clock import pending

MOST_GUESTS, MOST_NIGHTS = 12, 50
WHAT_OTHERS_LEARN = gettext_lazy(
    "The others will see your username, your votes and your chance of liking each film on the group’s list, "
    "and can tell that you haven’t rated or hidden those films. They see the age of the youngest child. "
    "They never see your ratings, nor your watchlist unless you share it. You can leave at any time."
)


@transaction.atomic
def start_night(*, user: User, name: str = "") -> MovieNight:
    """Start a night. Asking again before anyone has joined gives the same one."""
    name = name.strip() or _("Movie night")
    if len(name) > MovieNight.NAME_LENGTH:
        raise ValidationError(
            {"name": _("Use at most %(name_length)s characters.") % {"name_length": MovieNight.NAME_LENGTH}}
        )
    namesakes = MovieNight.objects.filter(pk__in=user.movie_nights.filter(name=name))
    night = namesakes.annotate(size=Count("guests")).filter(size=1).first()
    if night and night.invitation_is_open:
        return night
    return renew_invitation(night=night) if night else _new_night(user, name)


def renew_invitation(*, night: MovieNight) -> MovieNight:
    """Make a new link, which ends the old one."""
    night.invitation = secrets.token_urlsafe(24)
    night.invitation_expires_at = timezone.now() + INVITATION_LIFETIME
    night.save()
    return night


def invited_night(invitation: str) -> MovieNight | None:
    """Find the night behind a link that hasn't expired."""
    if not invitation.isascii() or not invitation.isprintable():
        return None
    return MovieNight.objects.filter(
        pending("invitation_expires_at", INVITATION_LIFETIME), invitation=invitation
    ).first()


@transaction.atomic
def join_night(*, user: User, night: MovieNight) -> None:
    """Accept an invitation found by `invited_night`."""
    if not MovieNight.objects.select_for_update().filter(pk=night.pk).first():
        raise ValidationError({"invitation": _("This movie night has ended.")})
    if night.guests.exclude(pk=user.pk).count() >= MOST_GUESTS:
        raise ValidationError(
            {"invitation": _("This movie night is full: it has %(limit)s guests.") % {"limit": MOST_GUESTS}}
        )
    if user.movie_nights.exclude(pk=night.pk).count() >= MOST_NIGHTS:
        raise ValidationError(
            _("You can be in %(limit)s movie nights. Leave one first.") % {"limit": MOST_NIGHTS}
        )
    night.guests.add(user)


@transaction.atomic
def leave_night(*, user: User, night: MovieNight) -> None:
    if MovieNight.objects.select_for_update().filter(pk=night.pk).first():
        night.guests.remove(user)
        night.watchlist_sharers.remove(user)
        night.votes.filter(user=user).delete()
        if not night.guests.exists():
            night.delete()


def lock_night(night: MovieNight, *, guest: User) -> None:
    """Make the night's other writes wait for this transaction. Raises Http404 if the guest has just left."""
    keep_movies_in_place()
    if not MovieNight.objects.select_for_update().filter(pk=night.pk).first() or not night.guests.contains(
        guest
    ):
        raise Http404


@transaction.atomic
def share_watchlist(*, user: User, night: MovieNight, shared: bool) -> None:
    lock_night(night, guest=user)
    (night.watchlist_sharers.add if shared else night.watchlist_sharers.remove)(user)


def leave_all_nights(*, user: User) -> None:
    for night in user.movie_nights.order_by("id"):
        leave_night(user=user, night=night)


def _new_night(user: User, name: str) -> MovieNight:
    night = renew_invitation(night=MovieNight(name=name))
    join_night(user=user, night=night)
    return night
