"""One person's view of the live model, for the length of one request."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from django.contrib.auth.models import AnonymousUser
from django.db import connection
from django.db.models import QuerySet

from catalog.models import Movie
from catalog.search.descriptions import LikeProbabilities
from catalog.search.filters import MovieFilter
from recommender.arrays import StoredRatings, read_member_ratings
from recommender.engine.data import Feature, FeatureKind, FeedbackKind, History, Marks
from recommender.engine.member import BATCH, Member
from recommender.engine.model import Model
from recommender.engine.ranking.discovery import Showings
from recommender.engine.settings import Algorithm
from recommender.feature_names import NamedFeature
from recommender.feedback.impressions import often_shown
from recommender.models import TasteRule
from recommender.serving.answers import answers_for, digest
from recommender.serving.live import live_model
from recommender.serving.masks import masks_of
from recommender.serving.movies import MovieLookup, recall_names
from recommender.serving.private_movies import with_private_movies
from recsite.accounts.models import User, age_limit
from recsite.core.database.plain_reads import fetch_rows

T = TypeVar("T")

EVEN_PROBABILITY, MIDDLING_STARS = 0.5, 3.0  # Where there is no evidence either way

# One plain query, as every list of picks starts here.
_SELECT_WISHES = """
    SELECT reason, movie_id, {hidden_at}, '', '' FROM catalog_hiddenmovie WHERE user_id = %s
    UNION ALL SELECT 'saved', movie_id, {added_at}, '', '' FROM catalog_watchlistentry WHERE user_id = %s
    UNION ALL SELECT effect, 0, 0, kind, key FROM recommender_tasterule WHERE user_id = %s
    UNION ALL SELECT 'private', MAX(id), COUNT(*), '', '' FROM catalog_movie WHERE owner_id = %s
"""
_SECONDS = {"sqlite": "(julianday({}) - 2440587.5) * 86400", "postgresql": "date_part('epoch', {})"}
_WISHES_BY_VENDOR = {
    vendor: _SELECT_WISHES.format(hidden_at=seconds.format("hidden_at"), added_at=seconds.format("added_at"))
    for vendor, seconds in _SECONDS.items()
}
_MARKS = {
    "saved": FeedbackKind.SAVED,
    "seen": FeedbackKind.SEEN,
    "not_interested": FeedbackKind.NOT_INTERESTED,
}


class Viewer:
    """Make one after a request's writes, and hand it to each function: they share its scoring.

    `present` is False where the member isn't the one looking, so that picks don't count as shown.
    `averages` is False where no listed film's ratings are shown, so that they need not be read afresh.
    """

    def __init__(self, user: User | AnonymousUser, *, present: bool = True, averages: bool = True) -> None:
        self.user_id: int | None = user.pk
        self.user, self.present, self.age = user, present, age_limit(user)
        self._expected: list[int] = []
        self.averages, self.shared = averages, live_model()
        wishes = fetch_rows(_WISHES_BY_VENDOR[connection.vendor], [self.user_id] * 4)
        # Private films are never edited, so the latest and their number tell whether they have changed.
        self._private_version = next(row[1:3] for row in wishes if row[0] == "private")
        barred = self._barred_among(row[1] for row in wishes if row[1])
        wishes = [row for row in wishes if row[1] not in barred]
        self.saved_ids = [row[1] for row in wishes if row[0] == "saved"]
        self.hidden_ids = [row[1] for row in wishes if row[0] in ("seen", "not_interested")]
        # Of a film both saved and hidden, the hiding counts.
        self._marks = {
            movie_id: (kind, at)
            for name, kind in _MARKS.items()
            for wish, movie_id, at, _, _ in wishes
            if wish == name
        }
        self.muted, self.never = (
            frozenset(Feature(FeatureKind(kind), key) for wish, _, _, kind, key in wishes if wish == effect)
            for effect in (TasteRule.Effect.MUTE, TasteRule.Effect.NEVER)
        )

    @cached_property
    def live(self) -> Model | None:
        """The model that everyone shares, followed by any private films of the viewer's."""
        if self.shared and self.user_id and self._private_version[1]:
            return with_private_movies(self.shared, self.user_id, self._private_version)
        return self.shared

    @cached_property
    def ratings(self) -> StoredRatings:
        stored = read_member_ratings(self.user_id)
        if barred := self._barred_among(stored.movie_ids):
            kept = ~np.isin(stored.movie_ids, list(barred))
            return StoredRatings(stored.movie_ids[kept], stored.stars[kept], stored.times[kept])
        return stored

    def _barred_among(self, movie_ids: Iterable[int]) -> set[int]:
        """Find the marked films that a child may no longer see, so that no reason rests on them."""
        if self.age is None:
            return set()
        return set(map(int, movie_ids)) - set(
            Movie.objects.visible_to(self.user).values_list("id", flat=True)
        )

    @property
    def is_personal(self) -> bool:
        """Tell whether picks rest on the viewer's ratings or marks. Otherwise they are just popular films."""
        return self.live is not None and len(self.ratings.stars) + len(self._marks) > 0

    @property
    def model(self) -> Model:
        assert self.live is not None, "Check `live` first."
        return self.live

    @cached_property
    def member(self) -> Member:
        indices = self.model.indices_of(self.ratings.movie_ids)
        known = indices >= 0
        history = History(indices[known], self.ratings.stars[known], self.ratings.times[known])
        indices = self.model.indices_of(list(self._marks))
        known = indices >= 0
        kinds, times = np.array(list(self._marks.values()), float).reshape(-1, 2)[known].T
        marks = Marks(indices[known], kinds.astype(np.int8), times)
        return Member(self.model, history, self.muted | self.never, marks)

    def rank(self, allowed: np.ndarray, count: int, algorithm: Algorithm, obscurity: float) -> np.ndarray:
        """Give the movie indices of the viewer's best picks among those allowed."""
        return self.rank_each([allowed], count, algorithm, obscurity, BATCH)[0]

    def rank_each(
        self, masks: list[np.ndarray], count: int, algorithm: Algorithm, obscurity: float, batch: int
    ) -> list[np.ndarray]:
        asked = count, self.algorithm(algorithm), obscurity
        orders = self.recall(
            ("rank", digest(*map(np.packbits, masks), *self._showings), *asked, batch),
            lambda: self.member.rank_each(masks, *asked, self._showings, batch),
        )
        return [order.copy() for order in orders]

    def recall(self, question: Hashable, work_out: Callable[[], T]) -> T:
        """Give what the engine answered before, if the model and the member's marks are still the same."""
        try:
            return self.answers[question]
        except KeyError:
            self.answers[question] = answer = work_out()
            return answer

    def recall_each(
        self, question: str, indices: list[int], work_out: Callable[[np.ndarray], Iterable[T]]
    ) -> list[T]:
        """The same for answers that each depend on one film alone. The missing are worked out together."""
        answers = self.answers
        if new := [index for index in indices if (question, index) not in answers]:
            found = work_out(np.array(new, np.int32))
            answers.update(zip([(question, index) for index in new], found, strict=True))
        return [answers[question, index] for index in indices]

    def predictions(self, indices: list[int]) -> list[tuple[float, float]]:
        """Give the chance of liking each film, and its predicted stars."""

        def predict(new: np.ndarray) -> Iterable[tuple[float, float]]:
            stars, like_probabilities = self.member.predict(new)
            return zip(like_probabilities.tolist(), stars.tolist(), strict=True)

        wanted, self._expected = [*indices, *self._expected], []
        return self.recall_each("prediction", wanted, predict)[: len(indices)]

    def expect(self, movie_ids: Iterable[int]) -> None:
        """Have these films predicted with the next that are asked about: one call costs less than two."""
        self._expected += known_indices(self.model, movie_ids).tolist()

    @cached_property
    def inputs(self) -> Hashable:
        """Stand for all that the engine is told of the viewer."""
        said = self.ratings.movie_ids, self.ratings.stars, self.ratings.times
        marks = np.array([(movie_id, *mark) for movie_id, mark in self._marks.items()], float)
        return self.user_id, self._private_version, self.muted | self.never, digest(*said), digest(marks)

    @cached_property
    def answers(self) -> dict[Hashable, Any]:
        return answers_for(self.shared, self.inputs)

    @cached_property
    def _showings(self) -> Showings:
        movie_ids, days = np.array(often_shown(self.user_id) if self.user_id else [], int).reshape(-1, 2).T
        indices = self.model.indices_of(movie_ids)
        return Showings(indices[indices >= 0], days[indices >= 0])

    def algorithm(self, chosen: Algorithm = Algorithm.BLEND) -> Algorithm:
        return chosen if self.is_personal else Algorithm.POPULAR

    def score(self, index: int) -> float:
        """Give what the default ranking sorts a film by."""
        return self.recall(
            ("score", index), lambda: float(self.member.score(np.array([index]), self.algorithm())[0])
        )

    def like_probabilities(self, movie_ids: Iterable[int]) -> dict[int, float]:
        """Give the chance of liking each of these films that the model knows, where no reason is needed."""
        if not self.live or not len(indices := known_indices(self.model, movie_ids)):
            return {}
        chances = (chance for chance, _ in self.predictions(indices.tolist()))
        return dict(zip(self.model.movie_ids[indices].tolist(), chances, strict=True))

    def movies_at(self, indices: Iterable[int], known: Iterable[Movie] = ()) -> dict[int, Movie]:
        """Give the films to list, by movie index."""
        if self.averages:
            return MovieLookup(self.model, shown=indices, known=known).at
        return MovieLookup(self.model, cited=indices, known=known).at

    def name_features(self, features: Iterable[Feature]) -> Mapping[Feature, NamedFeature]:
        return recall_names(self.model, features)

    def permitted(self, filters: MovieFilter | None = None) -> np.ndarray:
        """Mark the model's films that pass the filters and any age limit, and aren't banned or hidden."""
        passing = masks_of(self.shared)
        mask = passing(filters or MovieFilter()).copy()
        if self.age is not None:
            mask &= passing(MovieFilter(suitable_for=self.age))
        for feature in self.never:
            mask &= ~passing(having(feature))
        if private_count := len(self.model.movie_ids) - len(mask):  # They come last, and are never offered.
            mask = np.pad(mask, (0, private_count))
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


def taste_of(user: User | AnonymousUser) -> LikeProbabilities:
    """Give search a member's chances of liking films. Nothing is scored until it asks for them."""

    def like_probabilities(movie_ids: list[int]) -> dict[int, float]:
        if user.is_authenticated and (viewer := Viewer(user)).is_personal:
            return viewer.like_probabilities(movie_ids)
        return {}

    return like_probabilities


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
