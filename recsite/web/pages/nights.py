"""Movie nights: starting one, its picks, and its invitation."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from catalog.search.browse import browse_movies
from recommender.feedback import movie_nights
from recommender.feedback.voting import Ballot
from recommender.models import MovieNight
from recommender.serving.group_picks import night_picks
from recommender.serving.shared_watchlists import shared_movies
from recommender.serving.viewer import Viewer
from recsite.accounts.links import absolute_url
from recsite.accounts.models import User
from recsite.core.presses.confirming import ask_first
from recsite.web.pages.forms import NightFilterForm
from recsite.web.pages.requests import MemberRequest
from recsite.web.pages.voting import ballot_context

PAGE_LENGTH = 12


class NightForm(forms.Form):
    name = forms.CharField(
        label=gettext_lazy("Name"),
        required=False,
        max_length=MovieNight.NAME_LENGTH,
        widget=forms.TextInput({"placeholder": gettext_lazy("Friday at ours")}),
    )


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def nights(request: MemberRequest) -> HttpResponse:
    form = NightForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            started = movie_nights.start_night(user=request.user, name=form.cleaned_data["name"])
            return redirect("movie_night", started.pk)
        except ValidationError as error:
            form.add_error(None, error.messages)
    context = {
        "form": form,
        "nights": request.user.movie_nights.prefetch_related("guests").order_by("-id"),
        "what_others_learn": movie_nights.WHAT_OTHERS_LEARN,
    }
    return render(request, "pages/nights.html", context, status=400 if form.errors else 200)


@login_required
@require_safe
def night(request: MemberRequest, pk: int) -> HttpResponse:
    found, form = (
        get_object_or_404(request.user.movie_nights, pk=pk),
        NightFilterForm(request.GET, request.user),
    )
    context = ballot_context(request.user, found)
    ballot = context["ballot"]
    context |= form.fetch(partial(_films_to_nominate, request.user, found, ballot, form)) or {}
    context |= {
        "voted_ids": [one.movie.pk for one in ballot.nominees if request.user.username in one.voters],
        "children": request.user.children.filter(is_active=True).order_by("id"),
        "link": absolute_url(request, reverse("join_night", args=[found.invitation])),
        "form": form,
    }
    return render(request, "pages/night.html", context, status=form.status)


def _films_to_nominate(
    user: User, night: MovieNight, ballot: Ballot, form: NightFilterForm, cursor: str
) -> dict[str, Any]:
    filters, only_saved = form.movie_filter().within_age(ballot.age_limit), form.cleaned_data["saved"]
    if ballot.winner:
        return {}
    if query := form.cleaned_data["q"]:
        return {"matches": browse_movies(search=query, filters=filters, limit=PAGE_LENGTH)}
    lists: dict[str, Any] = {}
    if only_saved or not cursor:
        lists["saved"], lists["more_saved"] = shared_movies(
            Viewer(user), night, ballot, filters, limit=PAGE_LENGTH * (3 if only_saved else 1), cursor=cursor
        )
    if not only_saved:
        lists["page"] = night_picks(night, filters, limit=PAGE_LENGTH, cursor=cursor, ballot=ballot)
    return lists


@login_required
@require_POST
def renew(request: MemberRequest, pk: int) -> HttpResponse:
    movie_nights.renew_invitation(night=get_object_or_404(request.user.movie_nights, pk=pk))
    messages.success(request, _("Here is a new link. The old one no longer works."))
    return redirect("movie_night", pk)


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def leave(request: MemberRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(request.user.movie_nights, pk=pk)
    is_last = not found.guests.exclude(pk=request.user.pk).exists()
    if (is_last or request.method != "POST") and (
        asking := ask_first(
            request,
            question=_("Leave %(name)s?") % {"name": found.name},
            text=_("You are its last guest, so it ends and its invitation link stops working.")
            if is_last
            else _("You will need an invitation link to come back."),
            button=_("Leave"),
            back=reverse("movie_night", args=[pk]),
        )
    ):
        return asking
    movie_nights.leave_night(user=request.user, night=found)
    messages.success(request, _("You have left %(name)s.") % {"name": found.name})
    return redirect("movie_nights")


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: MemberRequest, invitation: str) -> HttpResponse:
    found, problems = movie_nights.invited_night(invitation), []
    if found is None:
        return render(request, "pages/invitation_ended.html", status=404)
    if request.method == "POST":
        try:
            movie_nights.join_night(user=request.user, night=found)
            if "share" in request.POST:
                movie_nights.share_watchlist(user=request.user, night=found, shared=True)
        except ValidationError as error:
            problems = error.messages
    if found.guests.contains(request.user):
        return redirect("movie_night", found.pk)
    context = {"night": found, "problems": problems, "what_others_learn": movie_nights.WHAT_OTHERS_LEARN}
    return render(request, "pages/invitation.html", context, status=400 if problems else 200)
