"""Finding the account that a command or an admin names."""

from django.core.management.base import CommandError

from recsite.accounts.models import User


def find_account(username: str) -> User | None:
    """The exact name comes first, since a member's and an imported rater's may differ only in case."""
    users = User.objects.order_by("id")
    return (
        users.filter(username=username).first()
        or users.find_member(username)
        or users.filter(username__iexact=username).first()
    )


def require_account(username: str) -> User:
    if user := find_account(username):
        return user
    raise CommandError(f"There is no account named {username!r}.")
