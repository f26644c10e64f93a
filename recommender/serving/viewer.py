"""One person's view of the live model, for the length of one request."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache

import numpy as np
from django.contrib.auth.models import AnonymousUser
from django.db import connection
from django.db.models import QuerySet

from catalog.models import MIN_RATERS, Movie
from catalog.search.filters import MovieFilter
from recommender.dataset import StoredRatings, read_member_ratings
from recommender.engine.data import Feature, FeatureKind, History, Prediction
from recommender.engine.member import Member
from recommender.engine.model import Model
from recommender.engine.settings import Algorithm
from recommender.models import TasteRule
from recommender.serving.live import live_model
from recsite.accounts.models import User

EVEN_PROBABILITY, MIDDLING_STARS = 0.5, 3.0  # Where there is no evidence either way

# One plain query, as every list of picks starts here.
_SELECT_WISHES = """
    SELECT 'hidden', movie_id, '', '' FROM catalog_hiddenmovie WHERE user_id = %s
    UNION ALL SELECT 'saved', movie_id, '', '' FROM catalog_watchlistentry WHERE user_id = %s
    UNION ALL SELECT effect, 0, kind, key FROM recommender_tasterule WHERE user_id = %s
"""


class Viewer:
    """Make one after a request's writes, and hand it to each function: they share its scoring.

    `present` is False where the member isn't the one looking, so that picks don't count as shown.
    """

    def __init__(self, user: User | AnonymousUser, *, present: bool = True) -> None:
        self.user_id: int | None = user.pk
        self.user, self.present = user, present
        self.live = live_model()
        with connection.cursor() as cursor:
            cursor.execute(_SELECT_WISHES, [self.user_id] * 3)
            wishes = cursor.fetchall()
        self.hidden_ids, self.saved_ids = (
            [movie_id for wish, movie_id, _, _ in wishes if wish == name] for name in ("hidden", "saved")
        )
        self.muted, self.never = (
            frozenset(Feature(FeatureKind(kind), key) for wish, _, kind, key in wishes if wish == effect)
            for effect in (TasteRule.Effect.MUTE, TasteRule.Effect.NEVER)
        )

    @cached_property
    def ratings(self) -> StoredRatings:
        return read_member_ratings(self.user_id)

    @property
    def is_personal(self) -> bool:
        """Tell whether picks rest on the viewer's ratings. Otherwise they are just popular films."""
        return self.live is not None and len(self.ratings.stars) > 0

    @property
    def model(self) -> Model:
        assert self.live is not None, "Check `live` first."
        return self.live

    @cached_property
    def member(self) -> Member:
        indices = self.model.indices_of(self.ratings.movie_ids)
        known = indices >= 0
        history = History(indices[known], self.ratings.stars[known], self.ratings.times[known])
        return Member(self.model, history, self.muted | self.never)

    def algorithm(self, chosen: Algorithm = Algorithm.BLEND) -> Algorithm:
        return chosen if self.is_personal else Algorithm.POPULAR

    def is_withheld(self, indices: np.ndarray) -> np.ndarray:
        """Mark the films whose prediction would be a bare average of too few members' ratings."""
        return (self.model.content.raters[indices] < MIN_RATERS) & (len(self.member.history) == 0)

    def predict(self, indices: np.ndarray) -> Prediction:
        (stars, like_probability), withheld = self.member.predict(indices), self.is_withheld(indices)
        return Prediction(
            np.where(withheld, MIDDLING_STARS, stars), np.where(withheld, EVEN_PROBABILITY, like_probability)
        )

    def score(self, index: int) -> float:
        """Give what the default ranking sorts a film by."""
        # With no ratings it counts the film's likes, and a count is shown only from five raters up.
        if self.is_withheld(np.array([index]))[0]:
            return float(self.model.content.fame[index])
        return float(self.member.score(np.array([index]), self.algorithm())[0])

    def like_probabilities(self, movie_ids: Iterable[int]) -> dict[int, float]:
        """Give the chance of liking each of these films that the model knows, where no reason is needed."""
        if not self.live or not len(indices := known_indices(self.model, movie_ids)):
            return {}
        like_probabilities = self.predict(indices).like_probability
        return dict(zip(self.model.movie_ids[indices].tolist(), like_probabilities.tolist(), strict=True))

    def permitted(self, filters: MovieFilter | None = None) -> np.ndarray:
        """Mark the model's films that pass the filters, break no "never" rule and aren't hidden."""
        passing = _masks(self.model)
        mask = passing(filters or MovieFilter()).copy()
        for feature in self.never:
            mask &= ~passing(having(feature))
        return self.without(mask, self.hidden_ids)

    def unseen(self, filters: MovieFilter | None = None) -> np.ndarray:
        mask = self.permitted(filters)
        mask[self.member.history.movie_indices] = False
        return mask

    def offered(self, filters: MovieFilter | None = None) -> np.ndarray:
        """Mark the films that may be picks: unseen, and not already on the watchlist."""
        return self.without(self.unseen(filters), self.saved_ids)

    def unseen_movies(self, filters: MovieFilter | None = None) -> QuerySet[Movie]:
        """Give what `unseen` marks as a query, most popular first, for when there is no model."""
        movies = (filters or MovieFilter()).movies(self.user).in_catalogue().best_known_first()
        for feature in self.never:
            movies = movies.exclude(pk__in=having(feature).movies().values("id"))
        if self.user_id:
            movies = movies.exclude(ratings__user=self.user_id).exclude(hidings__user=self.user_id)
        return movies

    def without(self, mask: np.ndarray, movie_ids: list[int]) -> np.ndarray:
        if movie_ids:
            mask[known_indices(self.model, movie_ids)] = False
        return mask


def having(feature: Feature) -> MovieFilter:
    """Give the filter that passes the films with a feature, of the kinds that "never" applies to."""
    match feature.kind:
        case FeatureKind.GENRE:
            return MovieFilter(genres=(feature.key,))
        case FeatureKind.DECADE:
            return MovieFilter(decade=int(feature.key))
        case FeatureKind.LANGUAGE:
            return MovieFilter(language=feature.key)
        case _:
            return MovieFilter(person_id=int(feature.key), role=feature.kind.value)


def known_indices(model: Model, movie_ids: Iterable[int]) -> np.ndarray:
    indices = model.indices_of(list(movie_ids))
    return indices[indices >= 0]


@lru_cache(maxsize=1)
def _masks(model: Model) -> Callable[[MovieFilter], np.ndarray]:
    """Remember which films pass each filter. The live model is a new object once any film changes."""

    @lru_cache(maxsize=256)
    def passing(filters: MovieFilter) -> np.ndarray:
        mask = np.zeros(len(model.movie_ids), bool)
        mask[known_indices(model, filters.movies().values_list("id", flat=True))] = True
        return mask

    return passing
