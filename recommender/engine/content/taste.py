"""One member's taste in content, learned from their ratings at the time of a request.

Two questions are put to naive Bayes. *Like against dislike* asks what tells the member's likes from
their dislikes. *Chosen against the population* asks what tells their films from everybody's, which
matters as much: people mostly watch what they expect to like.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from recommender.engine.content import taste_kernels as kernels
from recommender.engine.content.features import DIRECTOR, GENRE, KEYWORD, KINDS, LANGUAGE
from recommender.engine.content.model import ContentModel
from recommender.engine.content.naive_bayes import (
    Bernoulli,
    Categorical,
    DiscreteLikelihood,
    Gaussian,
    Multinomial,
    class_prior,
    log,
)
from recommender.engine.content.taste_kernels import indices
from recommender.engine.data import Feature, FeatureKind, History

LIKE, DISLIKE, RECENT, SURPRISE = range(4)  # The rows of Taste.counts. The first two are the classes.
_MODELS: tuple[type[DiscreteLikelihood], ...] = (
    Bernoulli,
    Categorical,
    Categorical,
    *[Bernoulli] * 3,
    Multinomial,
)
_DEVOTED_KINDS = GENRE, LANGUAGE, DIRECTOR, KEYWORD


@dataclass(frozen=True)
class TasteSettings:
    alpha: float = 1.0  # Laplace smoothing of the prior.
    population_movies: float = 4.0  # Films imagined, as the population picks them, beside the member's.
    # Times that a feature of each of KINDS is imagined to have been met with no lean either way.
    sightings: tuple[float, ...] = (10, 12, 8, 10, 10, 10, 6)
    trust: tuple[float, ...] = (0.8, 0.6, 0.8, 1.0, 0.9, 0.9, 0.7)  # Tempers each of KINDS, as they overlap.
    measured_trust: float = 0.25  # The same for year and runtime.
    absence_trust: float = 0.15  # The same for the genres that a film lacks.


DEFAULT_SETTINGS = TasteSettings()
UNSMOOTHED = TasteSettings(0, 0, (0.0,) * len(KINDS), (1.0,) * len(KINDS), 1.0, 1.0)

_MEASURED = Feature(FeatureKind.YEAR, ""), Feature(FeatureKind.RUNTIME, "")
_GROUPS = ("genre", "setting", "director", "actor", "word")
_GROUP_OF_KIND = np.array([0, 1, 1, 2, 3, 4, 4], np.uint8)
SIGNAL_NAMES = (
    *(f"{group}_{sign}" for group in _GROUPS for sign in ("like", "chosen", "recent", "stars")),
    *("year_like", "runtime_like", "year_chosen", "runtime_chosen"),
    "bayes_log_odds",
    *("franchise_likes", "franchise_dislikes", "franchise_recent", "franchise_stars"),
    *("previous_part_liked", "previous_part_unseen"),
    *("close_to_likes", "close_to_dislikes", "close_to_recent", "close_stars"),
    *("director_mean_stars", "director_raters", "actor_mean_stars", "actor_raters"),
)


class Inverted(NamedTuple):
    """Some films by feature. A slot's are at firsts[slot]:firsts[slot + 1]."""

    n_movies: int
    firsts: np.ndarray
    positions: np.ndarray
    tfidf: np.ndarray


class Taste:
    """Tables with one value a slot (see `taste_kernels`). A muted feature has no slot."""

    slots: np.ndarray
    columns: np.ndarray
    rates: np.ndarray

    def __init__(
        self,
        content: ContentModel,
        history: History,
        muted: frozenset[Feature] = frozenset(),
        recency: np.ndarray | None = None,
        settings: TasteSettings = DEFAULT_SETTINGS,
        wider: Taste | None = None,
    ) -> None:
        """`recency` weighs each rating, from 0 to 1, in the recent signals.

        A `wider` taste, of these films and others, lends its slots.
        """
        self.content, self.history, self.muted, self.settings = content, history, muted, settings
        self.movie_indices = indices(history.movie_indices)
        self.liked = history.liked
        n_likes = np.count_nonzero(self.liked)
        self.class_counts = np.array([n_likes, len(history) - n_likes], np.float64)
        if wider:
            self.slots, self.columns, self.rates = wider.slots, wider.columns, wider.rates
        else:
            self.slots, self.columns = self._assign_slots()
            self.rates = self._of_slots(content.rates)  # Each slot's rate in the population
        self._edges = self.columns.searchsorted(np.array(content.kind_starts, np.int32))
        self.spans = list(starmap(slice, pairwise(self._edges.tolist())))
        self._edges[0] = 0  # Slot 0 goes with the first kind.
        self._sizes = self._edges[1:] - self._edges[:-1]
        self._last_closeness = b"", np.zeros((0, len(history)), np.float32)
        self._values = self._rating_values(recency)
        entries = content.starts, content.columns, content.counts, content.tfidf
        sums = kernels.tally(*entries, self.movie_indices, self._values, self.slots, len(self.columns))
        self.counts, self._profiles = sums[: kernels.WIDTH], sums[kernels.WIDTH :]
        # What the counts of each kind are out of: films, films whose value is known, or words.
        counts, movies = self.counts[:SURPRISE], self._values[:, :SURPRISE].sum(axis=0)
        self._totals = np.array(
            [model.totals(counts[:, span], movies) for model, span in zip(_MODELS, self.spans, strict=True)]
        ).T.copy()

    def _assign_slots(self) -> tuple[np.ndarray, np.ndarray]:
        """Give each column's slot, and each slot's column: in ascending order, after -1 for slot 0."""
        content = self.content
        wanted = np.zeros(len(content.names), np.uint8)
        # Never choosing a genre, decade or language says something, so these always have slots.
        wanted[: content.kind_starts[DIRECTOR]] = True
        muted = content.columns_of(self.muted)
        return kernels.assign_slots(content.starts, content.columns, self.movie_indices, wanted, muted)

    def _rating_values(self, recency: np.ndarray | None) -> np.ndarray:
        """Give what each rating adds to the rows of `counts`: (n_history, 4)."""
        values = np.empty((len(self.history), kernels.WIDTH), np.float32)
        values[:, LIKE], values[:, DISLIKE] = self.liked, ~self.liked
        values[:, RECENT] = (0.3 + 0.7 * self.liked) * (1 if recency is None else recency)
        # How far each rating lies from the film's mean, beyond the member's habit of rating high or low.
        surprise = self.history.stars - self.content.mean_stars.take(self.movie_indices)
        values[:, SURPRISE] = surprise - surprise.sum() / (len(surprise) + 2)
        return values

    def by_kind(self, values: ArrayLike) -> np.ndarray:
        """Spread one value for each of KINDS over the slots."""
        return np.asarray(values).repeat(self._sizes)

    @cached_property
    def positions(self) -> np.ndarray:
        """Each film's position in the history, or -1."""
        positions = np.full(len(self.content), -1, np.int32)
        positions[self.movie_indices] = np.arange(len(self.history))
        return positions

    def rated_with(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """Give the positions of the rated films with a feature, most stars first, and its billing in each."""
        entries = slice(*self.content.posting_starts[column : column + 2])
        positions = self.positions[self.content.postings[entries]]
        rated = (positions >= 0).nonzero()[0]
        rated = rated[(-self.history.stars[positions[rated]]).argsort(kind="stable")]
        return positions[rated], self.content.posting_billing[entries][rated]

    @cached_property
    def _compared(self) -> np.ndarray:
        settings, (likes, dislikes) = self.settings, self.counts[:2]
        by_kind = self._edges, self._totals.astype(np.float64), np.array(settings.sightings, np.float64)
        imagined = float(settings.alpha), float(settings.population_movies)
        return kernels.compare_classes(likes, dislikes, self.rates, *by_kind, len(self.history), *imagined)

    @cached_property
    def evidence(self) -> np.ndarray:
        """Each slot's tempered log P(feature | like) / P(feature | dislike)."""
        return self.by_kind(np.array(self.settings.trust, np.float32)) * np.log(self._compared[2])

    def counted_evidence(self, slots: np.ndarray) -> np.ndarray:
        """Give some slots' log likelihood ratio by bare counts."""
        return np.log(self._compared[3][slots])

    def _of_slots(self, by_column: np.ndarray) -> np.ndarray:
        values = by_column.take(self.columns) if len(by_column) else np.ones(1, np.float32)
        values[0] = 1
        return values

    def lift(self, row: int, rates: np.ndarray) -> np.ndarray:
        """Give each slot's log of how much more often it is in a row of `counts` than at `rates`."""
        return _lift(self.counts[row], self.by_kind(self._totals[row]), rates)

    @cached_property
    def _measured(self) -> Gaussian:
        """The spread of year and of runtime, in the likes, the dislikes and the population."""
        classes = np.zeros((3, len(self.history)))
        classes[LIKE], classes[DISLIKE] = self.liked, ~self.liked
        means, variances = np.array(self.content.spreads).T[..., None]
        weight = 2 * self.settings.population_movies
        return Gaussian.fit(self.measured(self.movie_indices), classes, weight, means, variances)

    def _measured_odds(self, movie_indices: np.ndarray) -> np.ndarray:
        """Give (n, 4): like against dislike for year and runtime, then like against the population."""
        densities = self._measured.log_likelihood(self.measured(movie_indices)).transpose(2, 0, 1)
        odds = (densities[LIKE] - densities[DISLIKE:]).reshape(4, len(movie_indices))
        # A bell curve's tails are too thin: one silent film or four-hour epic would outweigh all else.
        return self.settings.measured_trust * np.minimum(np.maximum(odds, -3), 3).T

    def log_odds(self, movie_indices: np.ndarray) -> np.ndarray:
        """Give naive Bayes' log P(like | film) / P(dislike | film): 0, or 50%, with no ratings."""
        return self.signals(movie_indices)[:, SIGNAL_NAMES.index("bayes_log_odds")]

    @cached_property
    def _table(self) -> np.ndarray:
        """What each slot adds to a film's signals, laid out for `sum_entries`."""
        table, genres = np.zeros((len(self.columns), 2 * kernels.WIDTH + 1), np.float32), self.spans[GENRE]
        met = self.counts[LIKE] + self.counts[DISLIKE]
        lengths = np.sqrt(np.vecdot(self._profiles, self._profiles))[:, None]
        table[:, 0] = self.evidence
        table[:, 1] = _lift(met, self.by_kind(self._totals[LIKE] + self._totals[DISLIKE]), self.rates)
        table[:, 2] = self.lift(RECENT, self.rates)
        table[:, 3] = self.counts[SURPRISE] / (met + 4)
        np.divide(self._profiles, np.maximum(lengths, 1), out=table.T[kernels.WIDTH : -1], order="C")
        # Only a genre's absence counts: credits are too patchy for a person's to mean anything.
        like, dislike = Bernoulli(self._compared[:2, genres]).log_absent
        table[genres, -1] = self.settings.absence_trust * (like - dislike)
        return table

    def signals(self, movie_indices: np.ndarray) -> np.ndarray:
        """Describe films for the blend: float32 of shape (n, len(SIGNAL_NAMES)), never NaN."""
        movies, content, groups = indices(movie_indices), self.content, self.by_kind(_GROUP_OF_KIND)
        entries = content.starts, content.columns, content.weights, content.tfidf
        grouped, whole = kernels.sum_entries(*entries, movies, self.slots, groups, len(_GROUPS), self._table)
        measured = self._measured_odds(movies)
        absent = self._table[self.spans[GENRE], -1].sum() - whole[:, -1]
        log_odds = grouped[:, :, 0].sum(axis=1) + measured[:, 0] + measured[:, 1] + absent
        log_odds += self._prior_log_odds
        parts = [grouped.reshape(len(movies), len(_GROUPS) * kernels.WIDTH), measured, log_odds[:, None]]
        parts += [self._series_signals(movies), whole[:, :-1], content.standing.take(movies, axis=0)]
        return np.concatenate(parts, axis=1, dtype=np.float32)

    @cached_property
    def _prior_log_odds(self) -> float:
        like, dislike = log(self.prior).tolist()
        return like - dislike

    @property
    def prior(self) -> np.ndarray:
        return class_prior(self.class_counts, self.settings.alpha)

    def _series_signals(self, movie_indices: np.ndarray) -> np.ndarray:
        series = self.content.franchises, self.content.previous_parts
        found = kernels.sum_series(*series, self.movie_indices, self._values, movie_indices)
        np.arcsinh(found[:, : kernels.WIDTH], out=found[:, : kernels.WIDTH])
        return found

    def scores(self) -> np.ndarray:
        """Score the whole catalogue by how likely the member is to choose a film and like it."""
        content = self.content
        values = self.lift(LIKE, self._of_slots(content.catalogue_rates)) + 0.5 * self.evidence
        return kernels.spread(
            content.posting_starts,
            content.postings,
            content.posting_weights,
            self.columns[1:],
            values[1:],
            len(content),
        )

    @cached_property
    def devotion(self) -> float:
        """How far the likes keep to one kind of film: its share of them, times the log of its lift."""
        devotions = self.counts[LIKE] * self.lift(LIKE, self.rates) / (self.class_counts[LIKE] + 2)
        return float(max(devotions[self.spans[kind]].max(initial=0) for kind in _DEVOTED_KINDS))

    def closeness(self, movie_indices: np.ndarray) -> np.ndarray:
        """Give the TF-IDF cosine of each of a few films to each rated film: (n, n_history)."""
        movies = indices(movie_indices)
        if movies.tobytes() != self._last_closeness[0]:  # A page's influence and reasons both ask.
            cosines = self.cosines(self.movie_indices, self.invert(movies)).T.copy()
            cosines.flags.writeable = False
            self._last_closeness = movies.tobytes(), cosines
        return self._last_closeness[1]

    def invert(self, movie_indices: np.ndarray) -> Inverted:
        """List some films by those of their features that have slots."""
        entries = self.content.starts, self.content.columns, self.content.tfidf
        movies = indices(movie_indices)
        return Inverted(len(movies), *kernels.invert(*entries, movies, self.slots, len(self.columns)))

    def cosines(self, movie_indices: np.ndarray, others: Inverted) -> np.ndarray:
        """Give the TF-IDF cosines of two lists of films, over the features that the member has met."""
        entries = self.content.starts, self.content.columns, self.content.tfidf
        postings = others.firsts, others.positions, others.tfidf
        return kernels.cosines(*entries, indices(movie_indices), self.slots, others.n_movies, *postings)

    def entry_evidence(self, entries: np.ndarray) -> np.ndarray:
        """Give what each entry adds to its film's `log_odds`."""
        return self.content.weights[entries] * self.evidence[self.slots[self.content.columns[entries]]]

    def genres(self, movie_indices: np.ndarray) -> np.ndarray:
        """Give each film's weight in each genre that is not muted: (n, n_genres)."""
        content, span = self.content, self.spans[GENRE]
        entries = content.starts, content.columns, content.weights
        return kernels.first_slots(*entries, indices(movie_indices), self.slots, span.stop)[:, span]

    def measured(self, movie_indices: np.ndarray) -> np.ndarray:
        """Give films' years and runtimes, (2, n): NaN where unknown, and for all if the kind is muted."""
        values = np.array([self.content.years.take(movie_indices), self.content.runtimes.take(movie_indices)])
        if self.muted:
            values[[feature in self.muted for feature in _MEASURED]] = np.nan
        return values


def _lift(counts: np.ndarray, totals: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """Compare a count with what the rate would give, each steadied by one imagined sighting."""
    return np.log((counts + 1) / (totals * rates + 1))
