"""Rating, saving and hiding a film from wherever it is shown, and taking that back."""

from collections.abc import Callable
from functools import partial

from django.core import signing
from django.http import HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from catalog.models import STAR_VALUES, HiddenMovie, Movie
from catalog.movies.lookup import get_movie_or_404
from catalog.ratings import lists, writing
from recommender.feedback.onboarding import Answer, answer_question, ask_again
from recsite.accounts.models import User
from recsite.web.pages.cards import Card, stars_in_words
from recsite.web.pages.requests import MemberRequest, confirm, members_only, refuse

Opposite = str | list[list | None]  # An action, or a rating before and after

# What a button's value does, and the sentence that confirms it.
ACTIONS: dict[str, tuple[Callable[..., None], str]] = {
    **{
        f"{stars:g}": (partial(writing.rate_movie, stars=stars), f"You gave {{}} {stars_in_words(stars)}.")
        for stars in STAR_VALUES
    },
    "unrate": (writing.unrate_movie, "Your rating of {} is removed."),
    "like": (partial(answer_question, answer=Answer.LIKE), "You liked {}."),
    "dislike": (partial(answer_question, answer=Answer.DISLIKE), "You didn’t like {}."),
    "not_seen": (partial(answer_question, answer=Answer.NOT_SEEN), "You haven’t seen {}."),
    "ask_again": (ask_again, "{} is back among the questions."),
    "save": (lists.add_to_watchlist, "{} is on your watchlist."),
    "unsave": (lists.remove_from_watchlist, "{} is off your watchlist."),
    "seen": (partial(lists.hide_movie, reason=HiddenMovie.Reason.SEEN), "{} is hidden, as you have seen it."),
    "not_interested": (partial(lists.hide_movie, reason=HiddenMovie.Reason.NOT_INTERESTED), "{} is hidden."),
    "unhide": (lists.unhide_movie, "{} is no longer hidden."),
}


@members_only
@require_POST
def mark(request: MemberRequest, pk: int) -> HttpResponse:
    movie, action = (
        get_movie_or_404(request.user, pk),
        request.POST.get("action", ""),
    )
    if action not in ACTIONS:
        return refuse(request, "Choose 0.5 to 5 stars, in half steps, or one of the film’s buttons.")
    write, sentence = ACTIONS[action]
    before = _read(request.user, movie)
    write(user=request.user, movie=movie)
    after = _read(request.user, movie)
    return _confirm(
        request, Card(movie, after), sentence.format(movie.title), _opposite(action, before, after)
    )


@members_only
@require_POST
def undo(request: MemberRequest, pk: int) -> HttpResponse:
    movie = get_movie_or_404(request.user, pk)
    try:
        opposite = signing.loads(request.POST.get("undo", ""), salt=_salt(request.user, movie))
    except signing.BadSignature:
        return refuse(request, "That can no longer be undone.")
    if isinstance(opposite, str):
        ACTIONS[opposite][0](user=request.user, movie=movie)
    else:
        change = writing.RatingChange(movie.pk, *map(writing.unpack_rating, opposite))
        writing.revert_ratings(user=request.user, changes=[change])
    return _confirm(request, Card(movie, _read(request.user, movie)), "Undone.")


def _read(user: User, movie: Movie) -> lists.Marks:
    return lists.read_marks(user, [movie.pk])[movie.pk]


def _salt(user: User, movie: Movie) -> str:
    return f"undo:{user.pk}:{movie.pk}"


def _opposite(action: str, before: lists.Marks, after: lists.Marks) -> Opposite:
    """Name the action that restores `before`. A rating is kept whole, so its date and source return."""
    if action in (Answer.NOT_SEEN, "ask_again"):
        return "ask_again" if action == Answer.NOT_SEEN else Answer.NOT_SEEN.value
    if action in ("save", "unsave"):
        return "save" if before.on_watchlist else "unsave"
    if action in ("unhide", *HiddenMovie.Reason.values):
        return before.hidden or "unhide"
    return [writing.pack_rating(before.rating), writing.pack_rating(after.rating)]


def _confirm(
    request: MemberRequest, card: Card, sentence: str, opposite: Opposite | None = None
) -> HttpResponse:
    undo = {}
    if opposite:
        undo = {
            "undo_url": reverse("undo_mark", args=[card.movie.pk]),
            "undo": signing.dumps(opposite, salt=_salt(request.user, card.movie)),
        }
    return confirm(request, sentence, otherwise=card.url, card=card, **undo)
