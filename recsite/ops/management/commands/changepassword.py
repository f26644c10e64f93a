from typing import Any

from django.contrib.auth.management.commands.changepassword import Command as ChangePassword

from recsite.accounts.lookup import require_account


class Command(ChangePassword):
    """Django's command, with the name in any letter case."""

    def handle(self, *args: Any, username: str | None, **options: Any) -> Any:
        return super().handle(*args, username=username and require_account(username).username, **options)
