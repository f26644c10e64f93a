"""Rating, saving and hiding a film from wherever it is shown."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from catalog.models import STAR_VALUES, HiddenMovie
from catalog.movies.lookup import get_movie_or_404
from catalog.ratings import lists, writing
from catalog.ratings.marks import MarkChange
from recommender.feedback.onboarding import Answer, answer_question
from recsite.web.pages.requests import MemberRequest, refuse
from recsite.web.pages.undoing import confirm_change

_hide, _answer = lists.hide_movie, answer_question

# What a button's value does, and the sentence that confirms it.
ACTIONS: dict[str, tuple[Callable[..., MarkChange], Any]] = {
    **{
        f"{stars:g}": (
            partial(writing.rate_movie, stars=stars),
            _("You gave %(title)s 1 star.") if stars == 1 else _("You gave %(title)s %(action)s stars."),
        )
        for stars in STAR_VALUES
    },
    "unrate": (writing.unrate_movie, _("Your rating of %(title)s is removed.")),
    "like": (partial(_answer, answer=Answer.LIKE), _("You liked %(title)s.")),
    "dislike": (partial(_answer, answer=Answer.DISLIKE), _("You didn’t like %(title)s.")),
    "not_seen": (partial(_answer, answer=Answer.NOT_SEEN), _("You haven’t seen %(title)s.")),
    "save": (lists.add_to_watchlist, _("%(title)s is on your watchlist.")),
    "unsave": (lists.remove_from_watchlist, _("%(title)s is off your watchlist.")),
    "seen": (partial(_hide, reason=HiddenMovie.Reason.SEEN), _("%(title)s is hidden, as you have seen it.")),
    "not_interested": (partial(_hide, reason=HiddenMovie.Reason.NOT_INTERESTED), _("%(title)s is hidden.")),
    "unhide": (lists.unhide_movie, _("%(title)s is no longer hidden.")),
}


@login_required
@require_POST
def mark(request: MemberRequest, pk: int) -> HttpResponse:
    movie, action = get_movie_or_404(request.user, pk), request.POST.get("action", "")
    if action not in ACTIONS:
        return refuse(request, str(_("Choose 0.5 to 5 stars, in half steps, or one of the film’s buttons.")))
    write, sentence = ACTIONS[action]
    change = write(user=request.user, movie=movie)
    if action in writing.VERDICTS and change.after and change.after.value != action:
        sentence = _("You have already given %(title)s stars, and they stay.")
    return confirm_change(request, sentence % {"title": movie.local_title, "action": action}, change, movie)
