"""Profiles for a member's children: making them, the way back to the parent, and what is closed to them.

A profile is an account with no password. The films that it sees are limited by `MovieQuerySet.visible_to`.
"""

import re

from django.contrib.auth.hashers import check_password, make_password
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import IntegrityError, transaction
from django.db.models import F
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from recsite.accounts.models import OLDEST_CHILD, User
from recsite.accounts.signin import confirm_password

MOST_CHILDREN, NAME_LENGTH = 10, 30
PIN_TRIES = 5
PIN = re.compile(r"[0-9]{4,8}")
FOR_ADULTS = gettext_lazy("This isn’t open to a child’s profile.")

# Closed by prefix, so that a route added under one is closed too. Signing out would show the whole
# catalogue, and an import's report names any film. A reset link is for a parent who has forgotten everything.
_CLOSED = re.compile(
    r"admin/|accounts/(?!password/reset/)|children/|import/|export/|own-films/"
    r"|api/v1/(auth/tokens/|me/(?!language/).|children/|imports/|export/|private-movies/|training/)"
)


def is_closed_to_children(path: str) -> bool:
    return _CLOSED.match(path.removeprefix("/")) is not None


@transaction.atomic
def add_child(*, parent: User, name: str, age: int) -> User:
    """Make a profile. Asking again with the same name and age gives the same one."""
    if parent.is_child:
        raise PermissionDenied(FOR_ADULTS)
    User.objects.select_for_update(no_key=True).get(pk=parent.pk)  # So that two requests share one count
    profiles = {(child.first_name, child.age): child for child in parent.children.all()}
    if same := profiles.get((name.strip(), age)):
        return same
    if len(profiles) >= MOST_CHILDREN:
        raise ValidationError(
            _("You can have %(count)s profiles. Delete one first.") % {"count": MOST_CHILDREN}
        )
    child = User(parent=parent)
    child.set_unusable_password()
    return change_child(child=child, name=name, age=age)


def change_child(*, child: User, name: str, age: int) -> User:
    name = " ".join(User.normalize_username(name).split())
    if not 0 < len(name) <= NAME_LENGTH or not name.isprintable():
        raise ValidationError({"name": _("Use 1 to %(count)s characters.") % {"count": NAME_LENGTH}})
    if not 0 <= age <= OLDEST_CHILD:
        raise ValidationError({"age": _("Give an age from 0 to %(age)s.") % {"age": OLDEST_CHILD}})
    # No member can choose a name with a space, so this takes none from them.
    child.username = f"{name} ({_parent_of(child).username[:100]})"
    child.first_name, child.age = name, age
    try:
        with transaction.atomic():
            child.save(update_fields=["username", "first_name", "age"] if child.pk else None)
    except IntegrityError:
        raise ValidationError({"name": _("Another profile has that name.")}) from None
    return child


def set_pin(request: HttpRequest, *, parent: User, pin: str, password: str) -> None:
    """Set the PIN that leads back from a child's profile, or remove it with an empty one."""
    if pin and not PIN.fullmatch(pin):
        raise ValidationError({"pin": _("Use 4 to 8 digits.")})
    if not pin and not parent.has_usable_password():
        raise ValidationError({"pin": _("You have no password, so only a PIN can switch back to you.")})
    confirm_password(request, user=parent, password=password)
    parent.pin, parent.pin_failures = pin and make_password(pin), 0
    parent.save(update_fields=["pin", "pin_failures"])


def takes_pin(parent: User) -> bool:
    return bool(parent.pin) and parent.pin_failures < PIN_TRIES


def check_switch_to(child: User) -> None:
    parent = _parent_of(child)
    if not child.is_active:
        raise ValidationError(_("This profile is suspended."))
    if not (parent.has_usable_password() or takes_pin(parent)):
        raise ValidationError(_("Set a PIN first, or you could not switch back."))


def unlock_parent(request: HttpRequest, *, child: User, pin: str = "", password: str = "") -> User:
    """Give the parent, for their password or else their PIN. It starts no session and makes no token."""
    parent = _parent_of(child)
    row = User.objects.filter(pk=parent.pk)
    if password and parent.has_usable_password():
        confirm_password(request, user=parent, password=password)
    elif not (pin and parent.pin):
        raise ValidationError(_("Give the PIN or the password of %(name)s.") % {"name": parent.username})
    # A PIN is short enough to guess at any rate, so its tries never come back with time. Each is counted
    # before it is checked, or guesses sent all at once would each get a verdict.
    elif not row.filter(pin_failures__lt=PIN_TRIES).update(pin_failures=F("pin_failures") + 1):
        raise ValidationError(_("The PIN is locked after too many wrong tries."))
    elif not check_password(pin, parent.pin):
        raise ValidationError({"pin": _("That isn’t the PIN.")})
    row.update(pin_failures=0)
    return parent


def _parent_of(child: User) -> User:
    if child.parent is None:
        raise PermissionDenied(_("You aren’t in a child’s profile."))
    return child.parent
