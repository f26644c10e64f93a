"""The base views of endpoints, by who may use them."""

from typing import Any, cast

from django.db.models import Manager
from django.http import Http404
from rest_framework.exceptions import PermissionDenied
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.views import APIView

from recsite.accounts.api.access import PermittedStaff, VisitorsUnlessPrivate
from recsite.accounts.children import FOR_ADULTS, is_closed_to_children
from recsite.accounts.models import User


class MemberView(APIView):
    """For a member with a token."""

    @property
    def member(self) -> User:
        return cast(User, self.request.user)

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if self.member.is_child and is_closed_to_children(request.path_info):
            raise PermissionDenied(FOR_ADULTS)

    def refuse_strangers(self, rows: Manager[Any], pk: int) -> None:
        """Before a delete: another member's row is a 404, while one already gone is a success."""
        if rows.filter(pk=pk).exclude(user=self.member).exists():
            raise Http404


class StaffView(MemberView):
    """For staff who have the permission that the admin site asks for the same thing."""

    permission_classes = [PermittedStaff]
    needs: dict[str, str]  # Permissions by HTTP method


class CatalogueView(APIView):
    """For visitors too, unless the site is private."""

    permission_classes = [VisitorsUnlessPrivate]


class OpenView(APIView):
    """For anyone, even on a private site. An expired token that a client still sends is ignored."""

    authentication_classes = []
    permission_classes = [AllowAny]
