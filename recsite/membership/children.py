"""Exporting and deleting a child's profile, which the parent does."""

from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe
from rest_framework.request import Request

from recsite.accounts.api.children import ParentView
from recsite.accounts.models import User
from recsite.core.api.endpoints import endpoint
from recsite.core.presses.confirming import ask_first
from recsite.membership.removal import delete_account
from recsite.portability.api import ExportQuery, ExportView
from recsite.portability.exports import download


@login_required
@require_safe
def export_child(request: HttpRequest, pk: int) -> HttpResponse:
    return download(get_object_or_404(cast(User, request.user).children, pk=pk), "json")


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def delete_child(request: HttpRequest, pk: int) -> HttpResponse:
    child: User = get_object_or_404(cast(User, request.user).children, pk=pk)
    if asking := ask_first(
        request,
        question=_("Delete the profile of %(name)s?") % {"name": child.first_name},
        text=_("Its ratings, lists and votes are removed at once. This can’t be undone."),
        button=_("Delete the profile"),
        back=reverse("child", args=[pk]),
    ):
        return asking
    delete_account(user=child)
    messages.success(request, _("The profile is deleted."))
    return redirect("children")


class ChildExportView(ParentView):
    media_types = ExportView.media_types

    @endpoint(query=ExportQuery)
    def get(self, request: Request, query: dict[str, Any], child_id: int) -> HttpResponse:
        """Download a child's data, as `export/` does the member's own."""
        return download(self.child(child_id), query["format"])


class ChildDeletionView(ParentView):
    @endpoint()
    def post(self, request: Request, child_id: int) -> None:
        """Delete a child's profile with its ratings and lists, which is a 404 from then on."""
        delete_account(user=self.child(child_id))
