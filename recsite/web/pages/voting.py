"""A movie night's ballot: following the count, voting, choosing, and the question afterwards."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from zlib import crc32

from django import forms
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import trigger_client_event

from catalog.models import Movie
from catalog.movies.lookup import get_movie_or_404
from catalog.ratings.lists import read_marks
from recommender.feedback import movie_nights, voting
from recommender.models import MovieNight, Vote
from recsite.accounts.models import User
from recsite.core.api.fields import LARGEST_ID
from recsite.web.pages.cards import Card
from recsite.web.pages.requests import MemberRequest, confirm, refuse

_ID = forms.IntegerField(min_value=1, max_value=LARGEST_ID)


def ballot_context(user: User, night: MovieNight) -> dict[str, Any]:
    """`count_version` changes with the ballot, and `group_version` with what the lists of films rest on."""
    ballot = voting.read_ballot(night)
    guests = list(night.guests.filter(is_active=True).order_by("username"))
    sharers = list(night.watchlist_sharers.filter(is_active=True).order_by("username"))
    winner = ballot.winner and ballot.winner.movie
    card = winner and Card(winner, read_marks(user, [winner.pk])[winner.pk])
    group = (guests, sharers, ballot.age_limit, ballot.ruled_out_ids, bool(winner))
    count = (group, ballot.nominees, card and card.marks.rating and card.marks.rating.stars)
    return {
        "night": night,
        "ballot": ballot,
        "guests": guests,
        "sharers": sharers,
        "card": card,
        "count_version": str(crc32(repr(count).encode())),
        "group_version": str(crc32(repr(group).encode())),
    }


@login_required
@require_safe
def ballot(request: MemberRequest, pk: int) -> HttpResponse:
    """Every guest's page asks every two seconds, so this scores no film, and mostly has nothing to send."""
    night = request.user.movie_nights.filter(pk=pk).first()
    if night is None:
        return HttpResponse(status=404, headers={"HX-Refresh": "true"})
    context = ballot_context(request.user, night)
    if request.GET.get("count") == context["count_version"]:
        return HttpResponse(status=204)
    response = render(request, "pages/_ballot.html", context | {"is_update": True})
    if request.GET.get("group") != context["group_version"]:
        trigger_client_event(response, "changed", after="settle")
    return response


def night_button(act: Callable[[MemberRequest, MovieNight], str]) -> Callable[..., HttpResponse]:
    """Make a view of what a guest's press does, which gives the sentence that confirms it."""

    @login_required
    @require_POST
    @wraps(act)
    def press(request: MemberRequest, pk: int) -> HttpResponse:
        try:
            sentence = act(request, get_object_or_404(request.user.movie_nights, pk=pk))
        except ValidationError as error:
            return refuse(request, *error.messages)
        return confirm(request, sentence, otherwise=reverse("movie_night", args=[pk]))

    return press


def _posted_movie(request: MemberRequest) -> Movie:
    return get_movie_or_404(request.user, _ID.clean(request.POST.get("movie")))


@night_button
def vote(request: MemberRequest, night: MovieNight) -> str:
    movie, choice = _posted_movie(request), request.POST.get("vote") or None
    voting.cast_vote(user=request.user, night=night, movie=movie, choice=choice)
    sentences: dict[str | None, str] = {
        Vote.Choice.FOR: _("You voted for %(title)s."),
        Vote.Choice.VETO: _("You vetoed %(title)s."),
        None: _("You have no vote on %(title)s."),
    }
    return sentences[choice] % {"title": movie.local_title}


@night_button
def choose(request: MemberRequest, night: MovieNight) -> str:
    winner = voting.choose_winner(user=request.user, night=night, movie_id=_posted_movie(request).pk)
    return _("%(title)s it is.") % {"title": winner.movie.local_title}


@night_button
def reopen(request: MemberRequest, night: MovieNight) -> str:
    voting.reopen_vote(user=request.user, night=night)
    return _("The vote is open again.")


@night_button
def start_next(request: MemberRequest, night: MovieNight) -> str:
    voting.start_next_vote(user=request.user, night=night)
    return _("The next vote is open.")


@night_button
def share(request: MemberRequest, night: MovieNight) -> str:
    shared = "share" in request.POST
    movie_nights.share_watchlist(user=request.user, night=night, shared=shared)
    return (
        _("This night’s guests can see your watchlist.") if shared else _("Your watchlist is private again.")
    )


@night_button
def bring_child(request: MemberRequest, night: MovieNight) -> str:
    child: User = get_object_or_404(request.user.children, pk=_ID.clean(request.POST.get("child")))
    if "leave" in request.POST:
        movie_nights.leave_night(user=child, night=night)
        return _("%(name)s has left.") % {"name": child.first_name}
    movie_nights.join_night(user=child, night=night)
    return _("%(name)s is a guest.") % {"name": child.first_name}


@login_required
@require_POST
def decline_rating(request: MemberRequest, pk: int) -> HttpResponse:
    voting.decline_rating(user=request.user, movie=(movie := get_movie_or_404(request.user, pk)))
    sentence = _("You won’t be asked about %(title)s again.") % {"title": movie.local_title}
    return confirm(request, sentence, otherwise=reverse("for_you"))
