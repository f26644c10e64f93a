"""What the site has learned about a member, and their corrections."""

from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from catalog.search.filters import filter_choices
from recommender.feedback.corrections import correct_taste, member_corrections, undo_correction
from recommender.serving.explaining.taste import member_taste
from recommender.serving.recommendations import top_picks
from recommender.serving.viewer import Viewer
from recsite.web.pages.cards import pick_cards
from recsite.web.pages.requests import MemberRequest, refuse
from recsite.web.pages.undoing import confirm_change

PICKS_BESIDE = 6


@login_required
@require_safe
def taste(request: MemberRequest) -> HttpResponse:
    viewer = Viewer(request.user, averages=False)
    context = {
        "viewer": viewer,
        "taste": member_taste(viewer),
        "corrections": member_corrections(request.user),
        "cards": pick_cards(viewer, top_picks(viewer, limit=PICKS_BESIDE)),
        "known": filter_choices(request.user),
    }
    return render(request, "pages/taste.html", context)


@login_required
@require_POST
def correct(request: MemberRequest) -> HttpResponse:
    kind, _, key = request.POST.get("feature", "").partition(":")
    try:
        correction = correct_taste(
            user=request.user, kind=kind, key=key, effect=request.POST.get("effect", "")
        )
    except ValidationError as error:
        return refuse(request, *error.messages)
    return confirm_change(request, f"{correction.text}.", correction.change)


@login_required
@require_POST
def undo(request: MemberRequest, pk: int) -> HttpResponse:
    if not (change := undo_correction(user=request.user, rule_id=pk)):
        raise Http404
    sentence = _("Undone. Your earlier “Not because of this” stays.") if change.after else _("Undone.")
    return confirm_change(request, sentence, change)
