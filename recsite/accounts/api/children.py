"""Profiles for a member's children. An app switches by exchanging one token for another."""

from typing import Annotated, Any, cast

from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request
from typing_extensions import TypedDict

from recsite.accounts import children
from recsite.accounts.api.account import ConfirmationSerializer, DeviceSerializer, SecretJson, issue_token
from recsite.accounts.api.views import MemberView
from recsite.accounts.devices.tokens import sign_out_child
from recsite.accounts.models import OLDEST_CHILD, DeviceToken, User
from recsite.core.api.endpoints import endpoint
from recsite.core.api.fields import Text, WholeNumber
from recsite.core.api.paging import NumberedPageQuery, Page, page_of_rows


class ChildSerializer(serializers.Serializer):
    name = Text(max_length=children.NAME_LENGTH)
    age = WholeNumber(min_value=0, max_value=OLDEST_CHILD, help_text="In years. It doesn't rise by itself.")


class PinSerializer(ConfirmationSerializer):
    pin = Text(allow_blank=True, max_length=8, help_text="4 to 8 digits, or empty to remove it.")


class SwitchBackSerializer(ConfirmationSerializer):
    pin = Text(default="", allow_blank=True, max_length=8, help_text="Used if no password is given.")


class ChildJson(TypedDict):
    id: int
    name: str
    age: int
    username: Annotated[str, "What the guests of a movie night see."]


def _present(child: User) -> ChildJson:
    return {"id": child.pk, "name": child.first_name, "age": child.age or 0, "username": child.username}


class ParentView(MemberView):
    def child(self, child_id: int) -> User:
        return get_object_or_404(self.member.children, pk=child_id)


class ChildrenView(ParentView):
    @endpoint(query=NumberedPageQuery)
    def get(self, request: Request, query: dict[str, Any]) -> Page[ChildJson]:
        """List the profiles of the member's children."""
        return page_of_rows(request, query, self.member.children.all(), _present, newest_first=False)

    @endpoint(body=ChildSerializer, status=201)
    def post(self, request: Request, body: dict[str, Any]) -> ChildJson:
        """Make a profile for a child.

        Asking again with the same name and age gives the same one.
        """
        return _present(children.add_child(parent=self.member, **body))


class ChildView(ParentView):
    @endpoint()
    def get(self, request: Request, child_id: int) -> ChildJson:
        """Read a child's profile."""
        return _present(self.child(child_id))

    @endpoint(body=ChildSerializer)
    def put(self, request: Request, body: dict[str, Any], child_id: int) -> ChildJson:
        """Change a child's name and age."""
        return _present(children.change_child(child=self.child(child_id), **body))


class ChildTokenView(ParentView):
    @endpoint(body=DeviceSerializer, status=201)
    def post(self, request: Request, body: dict[str, Any], child_id: int) -> SecretJson:
        """Get a token that acts as the child.

        To hand over this very device, revoke the parent's token with `auth/logout/` afterwards.
        """
        children.check_switch_to(child := self.child(child_id))
        return issue_token(child, body["device"])

    @endpoint()
    def delete(self, request: Request, child_id: int) -> None:
        """End all the child's tokens and sessions."""
        sign_out_child(self.child(child_id))


class PinView(MemberView):
    @endpoint(body=PinSerializer)
    def put(self, request: Request, body: dict[str, Any]) -> None:
        """Set or remove the PIN that switches back from a child's profile."""
        children.set_pin(request._request, parent=self.member, **body)


class SwitchBackView(MemberView):
    @endpoint(body=SwitchBackSerializer, errors=(403,))
    def post(self, request: Request, body: dict[str, Any]) -> SecretJson:
        """Exchange a child's token for the parent's, with their PIN or password.

        Five wrong PINs in a row lock the PIN, until the password is given here or a new PIN is set.
        """
        token = cast(DeviceToken, request.auth)
        parent = children.unlock_parent(request._request, child=self.member, **body)
        token.delete()
        return issue_token(parent, token.name)
