"""Deleting an account, which reaches into every app."""

from typing import Any

from rest_framework.request import Request

from recsite.accounts.api.account import ConfirmationSerializer
from recsite.accounts.api.views import MemberView
from recsite.accounts.signin import confirm_password
from recsite.core.api.endpoints import endpoint
from recsite.membership.removal import delete_account


class AccountDeletionView(MemberView):
    @endpoint(body=ConfirmationSerializer)
    def post(self, request: Request, body: dict[str, Any]) -> None:
        """Delete the account, with its ratings, lists and uploads.

        It happens at once and cannot be undone.
        """
        confirm_password(request._request, user=self.member, password=body["password"])
        delete_account(user=self.member)
