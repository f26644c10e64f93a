"""Saying what a button changed, with an Undo that says what it did too."""

from datetime import datetime
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core import signing
from django.core.cache import cache
from django.http import HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from catalog.models import Movie
from catalog.movies.lookup import get_movie_or_404
from catalog.ratings.lists import read_marks
from catalog.ratings.marks import Mark, MarkChange, undo_change
from recommender.feedback.changes import KINDS
from recsite.web.pages.cards import Card
from recsite.web.pages.requests import MemberRequest, confirm, refuse

OFFERED_SECONDS = 60


def confirm_change(
    request: MemberRequest, sentence: str, change: MarkChange, movie: Movie | None = None
) -> HttpResponse:
    """A press that changes nothing still offers to undo the one that it repeats."""
    key, offer = f"undo:{request.user.pk}", _pack(change)
    if change.before != change.after:
        cache.set(key, offer, OFFERED_SECONDS)
    elif (latest := cache.get(key)) and latest | {"before": offer["before"]} == offer:
        offer = latest
    else:
        return _answer(request, sentence, change, movie)
    return _answer(
        request, sentence, change, movie, undo_url=reverse("undo"), undo=signing.dumps(offer, salt=key)
    )


@login_required
@require_POST
def undo(request: MemberRequest) -> HttpResponse:
    try:
        change = _unpack(signing.loads(request.POST.get("undo", ""), salt=f"undo:{request.user.pk}"))
    except signing.BadSignature:
        return refuse(request, _("That can no longer be undone."))
    done = undo_change(user=request.user, change=change)
    if done.before != done.after:
        sentence = _("Undone.")
    elif done.after == change.before:
        sentence = _("That was already undone.")
    else:
        sentence = _("Nothing was undone, as it has been changed since.")
    return _answer(request, sentence, done)


def _answer(
    request: MemberRequest, sentence: str, change: MarkChange, movie: Movie | None = None, **context: Any
) -> HttpResponse:
    if not change.kind.is_about_movies:
        return confirm(request, sentence, otherwise=reverse("taste"), **context)
    if not movie or str(movie.pk) != change.subject:  # It may have been merged this instant.
        movie = get_movie_or_404(request.user, int(change.subject))
    card = Card(movie, read_marks(request.user, [movie.pk])[movie.pk])
    return confirm(request, sentence, otherwise=card.url, card=card, **context)


def _pack(change: MarkChange) -> dict[str, Any]:
    before, after = (
        mark and [mark.value, mark.at and mark.at.isoformat(), mark.detail] for mark in change[2:]
    )
    return {"kind": change.kind.name, "subject": change.subject, "before": before, "after": after}


def _unpack(offer: dict[str, Any]) -> MarkChange:
    before, after = (
        mark and Mark(mark[0], mark[1] and datetime.fromisoformat(mark[1]), mark[2])
        for mark in (offer["before"], offer["after"])
    )
    return MarkChange(KINDS[offer["kind"]], offer["subject"], before, after)
