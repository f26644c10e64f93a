"""What the site has learned about a member, and their corrections."""

from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from catalog.search.filters import filter_choices
from recommender.feedback.corrections import correct_taste, member_corrections, undo_correction
from recommender.serving.recommendations import top_picks
from recommender.serving.taste import member_taste
from recommender.serving.viewer import Viewer
from recsite.web.pages.cards import pick_cards
from recsite.web.pages.requests import MemberRequest, confirm, members_only, refuse

PICKS_BESIDE = 6


@members_only
@require_safe
def taste(request: MemberRequest) -> HttpResponse:
    viewer = Viewer(request.user)
    context = {
        "viewer": viewer,
        "taste": member_taste(viewer),
        "corrections": member_corrections(request.user),
        "cards": pick_cards(viewer, top_picks(viewer, limit=PICKS_BESIDE)),
        "known": filter_choices(),
    }
    return render(request, "pages/taste.html", context)


@members_only
@require_POST
def correct(request: MemberRequest) -> HttpResponse:
    kind, _, key = request.POST.get("feature", "").partition(":")
    try:
        correction = correct_taste(
            user=request.user, kind=kind, key=key, effect=request.POST.get("effect", "")
        )
    except ValidationError as error:
        return refuse(request, *error.messages)
    undo_url = reverse("undo_correction", args=[correction.rule.pk])
    return confirm(request, f"{correction.text}.", otherwise=reverse("taste"), undo_url=undo_url)


@members_only
@require_POST
def undo(request: MemberRequest, pk: int) -> HttpResponse:
    undo_correction(user=request.user, rule_id=get_object_or_404(request.user.taste_rules, pk=pk).pk)
    return confirm(request, "Undone.", otherwise=reverse("taste"))
