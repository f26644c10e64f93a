"""Everything that training learns and all members share."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from threadpoolctl import threadpool_limits

from recommender.engine.collaborative.item_weights import Ease
from recommender.engine.collaborative.neighbours import (
    MemberNeighbours,
    MovieNeighbours,
    Neighbours,
    fit_neighbours,
)
from recommender.engine.collaborative.popularity_over_time import from_log_share
from recommender.engine.collaborative.scorers import NaiveBayes, Popular, Scorer
from recommender.engine.content.model import ContentModel, fit_content
from recommender.engine.content.onboarding import choose_onboarding
from recommender.engine.data import Feature, Movies, Progress, TrainingData, no_progress
from recommender.engine.ordering import canonical
from recommender.engine.prediction.calibration import fit_weights
from recommender.engine.prediction.predictor import USUAL_WEIGHTS, Predictor, fit_predictor
from recommender.engine.privacy import shareable
from recommender.engine.ranking.blend import Blend, fit_blend
from recommender.engine.ranking.examples import make_examples
from recommender.engine.ranking.signals import Sources, fit_sources
from recommender.engine.settings import Algorithm, Settings
from recommender.engine.threads import helper_thread

# The engine's matrices are small. BLAS threads gain nothing on them, and on a busy machine they spin while
# waiting for one another, which made training twenty times slower.
threadpool_limits(1, "blas")
_LITTLE_GROWTH = 0.05
_STRAYS = 50


@dataclass(frozen=True, eq=False)
class Model:
    settings: Settings
    sources: Sources
    blend: Blend
    blend_basis: np.ndarray  # how many ratings, members and film features there were when it was learned
    predictor: Predictor
    neighbours: Neighbours
    onboarding: np.ndarray  # Movie indices to ask a new member about, in order.

    @property
    def content(self) -> ContentModel:
        return self.sources.content

    @property
    def movie_ids(self) -> np.ndarray:
        """The id at each movie index. Ascending, but for films added since training."""
        return self.content.movie_ids

    @cached_property
    def popularity(self) -> np.ndarray:
        """How many members rated each film, plus its fame, which is below 1 and so only breaks ties."""
        return self.content.raters + self.content.fame

    @cached_property
    def by_popularity(self) -> np.ndarray:
        return np.argsort(-self.popularity, kind="stable")

    @cached_property
    def familiarity(self) -> np.ndarray:
        """The log of raters, real or inferred, but level among films with too few to be called gems."""
        expected = from_log_share(self.sources.cold_start.unseen_audience, self.sources.stats.n_members)
        known_to = np.maximum(self.popularity, expected)
        return np.log(known_to + 0.03 * known_to.max(initial=0) + 0.1).astype(np.float32)

    @cached_property
    def renown_places(self) -> np.ndarray:
        """Each film's place from the best known, by its raters or by its fame, whichever is the higher."""
        by_fame = np.searchsorted(np.sort(-self.content.fame), -self.content.fame, "right") - 1
        return np.minimum(np.argsort(self.by_popularity), by_fame)

    @cached_property
    def new_movies(self) -> np.ndarray:
        """Mark the latest releases in the catalogue: none, if they would be most of it."""
        years = self.content.years
        dated = np.sort(years[~np.isnan(years)])
        if not len(dated):
            return np.zeros(len(years), bool)
        # A stray film or two from a later year must not leave all the others out.
        latest = dated[-1 - min(_STRAYS, len(dated) // 100)]
        return (years >= latest - 1) & (2 * (dated >= latest - 1).sum() <= len(years))

    def indices_of(self, movie_ids: np.ndarray | list[int]) -> np.ndarray:
        """Give each id's movie index, or -1 for a film that the model doesn't have."""
        ids, indices = self._by_id
        wanted = np.asarray(movie_ids, np.int64)
        places = np.searchsorted(ids[:-1], wanted)
        return np.where(ids[places] == wanted, indices[places], -1).astype(np.int32)

    def related(self, movie_index: int) -> tuple[np.ndarray, np.ndarray]:
        """Give the films most often rated with this one, nearest first, and similarities in (0, 1]."""
        similar = self.neighbours.similar_movies
        row = (
            slice(*similar.indptr[movie_index : movie_index + 2])
            if movie_index < similar.shape[0]
            else slice(0)
        )
        indices, values = similar.indices[row], similar.data[row]
        order = np.argsort(-values, kind="stable")[: (values > 0).sum()]
        return indices[order], values[order]

    def scorer(self, algorithm: Algorithm, muted: frozenset[Feature] = frozenset()) -> Scorer:
        """Give one of the simple models. The blend is not one: it needs a `Member`."""
        scorers: dict[Algorithm, Scorer] = {
            Algorithm.NAIVE_BAYES: NaiveBayes(self.content, muted),
            Algorithm.MEMBER_NEIGHBOURS: MemberNeighbours(self.neighbours, self.popular, self.settings),
            Algorithm.MOVIE_NEIGHBOURS: MovieNeighbours(self.neighbours, self.popular),
            Algorithm.EASE: Ease(self.sources.item_weights, self.popular),
            Algorithm.POPULAR: self.popular,
        }
        return scorers[algorithm]

    def with_movies(self, movies: Movies) -> Model:
        """Take in films added or edited since training. New ones get the next movie indices."""
        sources = self.sources.with_movies(movies)
        return replace(self, sources=sources, predictor=self.predictor.with_movies(sources.content))

    def with_neighbours(self, data: TrainingData, settings: Settings) -> Model:
        """Refit only the two neighbour models. `data` is shareable, and in canonical order."""
        neighbours = fit_neighbours(data.ratings, len(data.movies), settings)
        return replace(self, settings=settings, neighbours=neighbours)

    @cached_property
    def popular(self) -> Popular:
        return self.sources.stats.popular(self.content.fame)

    @cached_property
    def _by_id(self) -> tuple[np.ndarray, np.ndarray]:
        """Sorted ids and their indices, with one more entry for searches that run off the end."""
        order = np.argsort(self.movie_ids)
        return np.append(self.movie_ids[order], 0), np.append(order, -1)


def fit(
    data: TrainingData,
    settings: Settings,
    progress: Progress = no_progress,
    earlier: Model | None = None,
    *,
    same_movies: bool = False,
    provisional: bool = False,
) -> Model:
    """Learn from any number of ratings, none included. The order of rows and members doesn't matter.

    What each signal is worth changes slowly, and takes most of the time to learn. So the blend of an
    `earlier` model is kept if its settings are these, and the site has since only grown a little. If it was
    fitted on the `same_movies`, with no edit since, their features are not worked out again. A `provisional`
    model learns none of that: it ranks by the retrieval rule, and predicts with the usual weights. It has no
    neighbours either, whose search takes seconds to compile.
    """
    progress("Reading film features", 0)
    data = canonical(shareable(data))
    content = earlier.content.refit(data) if earlier and same_movies else fit_content(data)
    sizes = np.array([len(data.ratings), data.ratings.n_members, len(content.columns)])
    if earlier and _still_suits(earlier, settings, sizes):
        blend, weights, sizes = earlier.blend, earlier.predictor.weights, earlier.blend_basis
    elif provisional:
        blend, weights = fit_blend([], settings, len(data.ratings)), USUAL_WEIGHTS
    else:
        weights = fit_weights(data.ratings, content)  # First, as the examples take most of the memory.
        examples = make_examples(
            data, content, settings, lambda stage, share: progress(stage, 0.1 + 0.6 * share)
        )
        progress("Fitting the blend", 0.7)
        blend = fit_blend(examples, settings, len(data.ratings))
        del examples
    progress("Relating films", 0.9)
    return _assemble(data, content, settings, blend, weights, sizes, has_neighbours=not provisional)


def refit(model: Model, data: TrainingData, progress: Progress = no_progress) -> Model:
    """Learn from other ratings of the model's own films, but keep what each signal is worth."""
    progress("Relating films", 0)
    data = canonical(shareable(data))
    content, weights = model.content.refit(data), model.predictor.weights
    return _assemble(data, content, model.settings, model.blend, weights, model.blend_basis)


def _assemble(
    data: TrainingData,
    content: ContentModel,
    settings: Settings,
    blend: Blend,
    weights: np.ndarray,
    basis: np.ndarray,
    has_neighbours: bool = True,
) -> Model:
    """Fit every part that is drawn straight from the ratings."""
    ratings = data.ratings
    with helper_thread() as helper:
        sources = helper.submit(fit_sources, data, content, settings)
        predictor, onboarding = fit_predictor(ratings, content, weights), choose_onboarding(content, ratings)
        compared = ratings if has_neighbours else ratings.take(np.arange(0))
        neighbours = fit_neighbours(compared, len(data.movies), settings)
        return Model(settings, sources.result(), blend, basis, predictor, neighbours, onboarding)


def _still_suits(earlier: Model, settings: Settings, sizes: np.ndarray) -> bool:
    before, was_trained = earlier.blend_basis, earlier.blend.names
    barely_grown = ((before <= sizes) & (sizes <= (1 + _LITTLE_GROWTH) * before)).all()
    return bool(was_trained and barely_grown and earlier.settings == settings)
