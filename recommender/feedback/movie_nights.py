"""Starting, joining and leaving a movie night."""

import secrets
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count
from django.utils import timezone

from recommender.models import MovieNight
from recsite.accounts.models import User

INVITATION_LIFETIME = timedelta(days=7)
MOST_GUESTS, MOST_NIGHTS = 12, 50
WHAT_OTHERS_LEARN = (
    "The others will see your username and your chance of liking each film on the group’s list, and can tell "
    "that you haven’t rated or hidden those films. They never see your ratings. You can leave at any time."
)


@transaction.atomic
def start_night(*, user: User, name: str = "") -> MovieNight:
    """Start a night. Asking again before anyone has joined gives the same one."""
    name = name.strip() or "Movie night"
    if len(name) > MovieNight.NAME_LENGTH:
        raise ValidationError({"name": f"Use at most {MovieNight.NAME_LENGTH} characters."})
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
    return MovieNight.objects.filter(invitation=invitation, invitation_expires_at__gt=timezone.now()).first()


@transaction.atomic
def join_night(*, user: User, night: MovieNight) -> None:
    """Accept an invitation found by `invited_night`."""
    if not MovieNight.objects.select_for_update().filter(pk=night.pk).first():
        raise ValidationError({"invitation": "This movie night has ended."})
    if night.guests.exclude(pk=user.pk).count() >= MOST_GUESTS:
        raise ValidationError({"invitation": f"This movie night is full: it has {MOST_GUESTS} guests."})
    if user.movie_nights.exclude(pk=night.pk).count() >= MOST_NIGHTS:
        raise ValidationError(f"You can be in {MOST_NIGHTS} movie nights. Leave one first.")
    night.guests.add(user)


@transaction.atomic
def leave_night(*, user: User, night: MovieNight) -> None:
    if MovieNight.objects.select_for_update().filter(pk=night.pk).first():
        night.guests.remove(user)
        if not night.guests.exists():
            night.delete()


def leave_all_nights(*, user: User) -> None:
    for night in user.movie_nights.order_by("id"):
        leave_night(user=user, night=night)


def _new_night(user: User, name: str) -> MovieNight:
    night = renew_invitation(night=MovieNight(name=name))
    join_night(user=user, night=night)
    return night
