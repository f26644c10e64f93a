"""A member's watchlist and hidden films, and how they have marked the films on a page."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from catalog.models import HiddenMovie, Movie, Rating, WatchlistEntry
from catalog.models.fields import EPOCH, MICROSECOND
from catalog.ratings.marks import MarkChange, MarkKind, set_mark
from recsite.accounts.models import User
from recsite.core.database.plain_reads import as_instance, fetch_rows, one_of

WATCHLIST = MarkKind("watchlist", WatchlistEntry, "added_at")
HIDDEN = MarkKind("hidden", HiddenMovie, "hidden_at", "reason")

# One plain query on whole numbers, because every list of films runs it.
_SELECT_MARKS = """
    SELECT 'rated', movie_id, stars, rated_at, source, rough FROM catalog_rating
        WHERE user_id = %s AND movie_id {among}
    UNION ALL SELECT 'saved', movie_id, NULL, NULL, NULL, NULL FROM catalog_watchlistentry
        WHERE user_id = %s AND movie_id {among}
    UNION ALL SELECT reason, movie_id, NULL, NULL, NULL, NULL FROM catalog_hiddenmovie
        WHERE user_id = %s AND movie_id {among}
"""


@dataclass
class MovieMarks:
    """What one member has said about one film."""

    rating: Rating | None = None
    on_watchlist: bool = False
    hidden: str | None = None  # A HiddenMovie.Reason


def read_marks(user: User | AnonymousUser, movie_ids: Iterable[int]) -> dict[int, MovieMarks]:
    marks = {movie_id: MovieMarks() for movie_id in movie_ids}
    if not marks or not isinstance(user, User):
        return marks
    among, ids = one_of(marks)
    rows = fetch_rows(_SELECT_MARKS.format(among=among), [user.pk, ids] * 3)
    for mark, movie_id, stars, microseconds, source, rough in rows:
        if mark == "rated":
            rated_at = None if microseconds is None else EPOCH + microseconds * MICROSECOND
            said = {"stars": stars, "rated_at": rated_at, "source": source, "rough": bool(rough)}
            marks[movie_id].rating = as_instance(
                Rating, {"id": None, "user_id": user.pk, "movie_id": movie_id, **said}
            )
        elif mark == "saved":
            marks[movie_id].on_watchlist = True
        else:
            marks[movie_id].hidden = mark
    return marks


def add_to_watchlist(*, user: User, movie: Movie) -> MarkChange:
    return set_mark(user=user, kind=WATCHLIST, subject=movie.pk, value=True)


def remove_from_watchlist(*, user: User, movie: Movie) -> MarkChange:
    return set_mark(user=user, kind=WATCHLIST, subject=movie.pk, value=None)


def hide_movie(*, user: User, movie: Movie, reason: str) -> MarkChange:
    if reason not in HiddenMovie.Reason.values:
        choices = {"choices": ", ".join(HiddenMovie.Reason.values)}
        raise ValidationError({"reason": _("Choose one of: %(choices)s.") % choices})
    return set_mark(user=user, kind=HIDDEN, subject=movie.pk, value=str(reason))


def unhide_movie(*, user: User, movie: Movie) -> MarkChange:
    return set_mark(user=user, kind=HIDDEN, subject=movie.pk, value=None)
