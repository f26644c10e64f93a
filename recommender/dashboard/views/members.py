"""“See as member”: one member's picks and reasons, for staff who may look."""

from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_safe

from recommender.dashboard.forms import MemberForm
from recommender.dashboard.views.common import admin_page, staff
from recommender.serving.recommendations import top_picks
from recommender.serving.shelves import member_shelves
from recommender.serving.viewer import Viewer
from recommender.training.runs.audit import log_action
from recsite.accounts.models import User

SHOWN_PICKS = 20

may_look = permission_required("recommender.see_as_member", raise_exception=True)


@require_safe
@may_look
def choose_member(request: HttpRequest) -> HttpResponse:
    form = MemberForm(request.GET or None)
    if form.is_valid():
        return redirect("see_as_member", form.cleaned_data["member"].pk)
    return admin_page(request, "member", _("See as member"), form=form)


@require_safe
@may_look
def see_as_member(request: HttpRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(User, pk=pk)
    log_action(staff(request), member, gettext_noop("Looked at the member’s picks and reasons."))
    viewer = Viewer(member, present=False)
    return admin_page(
        request,
        "member",
        _("See as member"),
        form=MemberForm(initial={"member": member.username}),
        member=member,
        is_personal=viewer.is_personal,
        picks=top_picks(viewer, limit=SHOWN_PICKS),
        shelves=member_shelves(viewer),
    )
