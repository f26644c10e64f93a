"""A film as a list shows it, with what the member has said about it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from django.contrib.auth.models import AnonymousUser
from django.utils.html import format_html_join
from django.utils.translation import get_language, ngettext
from django.utils.translation import gettext as _

from catalog.models import STAR_VALUES, Movie
from catalog.ratings.lists import MovieMarks, read_marks
from recommender.serving.explaining.bans import bans_on
from recommender.serving.picks import Pick
from recommender.serving.viewer import Viewer
from recsite.accounts.models import User


@dataclass
class Card:
    movie: Movie
    marks: MovieMarks
    like_probability: float | None = None
    note: str = ""
    is_banned: bool = False  # By a "never" rule
    shows_runtime: bool = False

    # A card's parts are memoized under these keys, so each must hold all that its part shows.

    @property
    def face_key(self) -> Hashable:
        movie = self.movie
        facts = movie.year, self.shows_runtime and movie.runtime, *movie.genre_names
        return movie.id, movie.title, movie.korean_title, facts, movie.plot, movie.poster_url

    @property
    def marks_key(self) -> Hashable:
        movie, rating = self.movie, self.marks.rating
        said = rating and (rating.stars, rating.rough), self.marks.on_watchlist
        return movie.id, movie.title, movie.korean_title, said

    @property
    def verdict_key(self) -> Hashable:
        per_cent = None if self.like_probability is None else round(100 * self.like_probability)
        return self.marks_key, per_cent, self.is_banned, self.note

    @cached_property
    def url(self) -> str:
        return self.movie.get_absolute_url()

    @cached_property
    def title(self) -> str:
        return self.movie.local_title

    @property
    def english_title(self) -> str:
        return self.movie.english_title

    @property
    def facts(self) -> str:
        movie = self.movie
        length = duration(movie.runtime) if self.shows_runtime and movie.runtime else ""
        return " · ".join(filter(None, [str(movie.year or ""), length, ", ".join(movie.local_genres[:3])]))

    @property
    def star_buttons(self) -> str:
        return _star_buttons(self.marks.rating.shown_stars if self.marks.rating else None, get_language())


def movie_cards(user: User | AnonymousUser, movies: Sequence[Movie]) -> list[Card]:
    """Make cards that carry the member's chance, once they have rated something."""
    marks = read_marks(user, (movie.pk for movie in movies))
    cards = [Card(movie, marks[movie.pk]) for movie in movies]
    if user.is_authenticated:
        viewer = Viewer(user)
        like_probabilities = viewer.like_probabilities(marks) if viewer.is_personal else {}
        for card in cards:
            card.like_probability = None if card.marks.rating else like_probabilities.get(card.movie.pk)
        show_bans(viewer, cards)
    return cards


def show_bans(viewer: Viewer, cards: Sequence[Card]) -> None:
    bans = bans_on(viewer, [card.movie for card in cards])
    for card in cards:
        card.is_banned = bool(bans[card.movie.pk])


def pick_cards(viewer: Viewer, picks: Iterable[Pick], *, reasons: bool = True) -> list[Card]:
    """Make cards for picks, which by their nature are not rated, saved or hidden."""
    return [
        Card(
            pick.movie,
            MovieMarks(),
            pick.like_probability if viewer.live else None,
            pick.reason.text if reasons else "",
        )
        for pick in picks
    ]


def duration(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    wording = (
        _("%(hours)s h %(minutes)s min")
        if hours and rest
        else _("%(hours)s h")
        if hours
        else _("%(minutes)s min")
    )
    return wording % {"hours": hours, "minutes": rest}


def stars_in_words(stars: float) -> str:
    return ngettext("%(stars)s star", "%(stars)s stars", 1 if stars == 1 else 2) % {"stars": f"{stars:g}"}


@cache
def _star_buttons(given: float | None, language: str) -> str:
    """Write the ten buttons once a rating and language: a page has too many for a template's loop."""
    return format_html_join(
        "",
        '<button name="action" value="{}" aria-label="{}" aria-pressed="{}"></button>',
        ((f"{stars:g}", stars_in_words(stars), str(stars == given).lower()) for stars in STAR_VALUES),
    )
