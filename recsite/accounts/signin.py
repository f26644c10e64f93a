"""Checking a password. The form, the API and the admin's login all end in MemberBackend."""

from typing import Any, cast

from django.contrib.auth import authenticate
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import update_last_login
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.translation import gettext, gettext_lazy

from recsite.accounts.models import User, username_key
from recsite.core.database.plain_reads import read_instance
from recsite.core.limits import Limit, client_address

# The tight limit is on the pair, so that a stranger's guesses don't lock the owner out.
FAILURES_BY_PAIR = Limit("sign-in-pair", 5, 5 * 60)
FAILURES_BY_ADDRESS = Limit("sign-in-address", 30, 5 * 60)
FAILURES_BY_NAME = Limit("sign-in-name", 100, 60 * 60)
WRONG_CREDENTIALS = gettext_lazy("That username and password don't match an account.")


class MemberBackend(ModelBackend):
    def authenticate(
        self, request: HttpRequest | None, username: str | None = None, password: str | None = None, **_: Any
    ) -> User | None:
        if username is None or password is None:
            return None
        user = User.objects.find_member(username)
        limits = _failure_limits(request, username, user)
        for limit, subject in limits:
            limit.check(subject)
        if user is None:
            make_password(password)  # An unknown name takes as long as a wrong password.
        is_right = user is not None and user.check_password(password) and self.user_can_authenticate(user)
        # Asked again after the slow hash, or guesses sent all at once would each get a verdict.
        for limit, subject in limits:
            (limit.check if is_right else limit.spend)(subject)
        return user if is_right else None

    def get_user(self, user_id: int) -> User | None:
        user = read_instance(User, "id", user_id)
        return user if user and self.user_can_authenticate(user) else None

    def user_can_authenticate(self, user: Any) -> bool:
        return user.is_active and not user.dataset


def _failure_limits(request: HttpRequest | None, username: str, user: User | None) -> list[tuple[Limit, Any]]:
    address = client_address(request) if request else ""
    # With the password's hash in the subject, a reset lifts the limits on that account.
    account = user.password if user else username_key(username)
    return [
        (FAILURES_BY_PAIR, (account, address)),
        (FAILURES_BY_ADDRESS, address),
        (FAILURES_BY_NAME, account),
    ]


def sign_in(request: HttpRequest, *, username: str, password: str) -> User:
    """Give the member with these credentials. It starts no session and makes no token."""
    user = cast(User | None, authenticate(request, username=username, password=password))
    if user is None:
        raise ValidationError({"password": ValidationError(WRONG_CREDENTIALS, code="invalid_login")})
    update_last_login(User, user)
    return user


def confirm_password(request: HttpRequest, *, user: User, password: str, field: str = "password") -> None:
    """Ask again before something grave. A member who signs in elsewhere has no password to give."""
    if (
        user.has_usable_password()
        and authenticate(request, username=user.username, password=password) != user
    ):
        raise ValidationError({field: gettext("That isn't your password.")})
