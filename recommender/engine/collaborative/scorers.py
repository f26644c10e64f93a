"""The one interface behind which every simple model sits, and the two that need no other members' taste."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import expit

from recommender.engine.content.model import ContentModel
from recommender.engine.content.taste import Taste
from recommender.engine.data import (
    HIGHEST_STARS,
    LIKE_THRESHOLD,
    LOWEST_STARS,
    NEUTRAL_STARS,
    Feature,
    History,
    Prediction,
    shrunk_mean,
)

# Log-odds of a like for each predicted star, when predictions miss by about 0.85 stars.
ODDS_PER_STAR = 2.0
# Ratings imagined at the usual value, which steady a film's or a member's mean.
STEADYING_RATINGS = 4


class Scorer(Protocol):
    """Scorers only score. `Member` drops rated films, breaks ties and falls back to popular ones."""

    def score(self, history: History) -> np.ndarray:
        """Give (n_movies,) scores, higher for better picks. 0 means no opinion."""

    def predict(self, history: History, movie_indices: np.ndarray) -> Prediction: ...


def votes(stars: np.ndarray) -> np.ndarray:
    """Weigh ratings as advice: 1 for a like, and from just under 0 to -1 for a dislike."""
    dislike = (stars - NEUTRAL_STARS) / (NEUTRAL_STARS - 0.5)
    return np.where(stars >= LIKE_THRESHOLD, 1, dislike).astype(np.float32)


def interest(stars: np.ndarray) -> np.ndarray:
    """Weigh ratings as choices: a middling film still shows interest in its kind, and a poor one doesn't."""
    return np.interp(stars, (1, 2, 2.5, 3, 3.5), (-0.7, -0.4, -0.2, 0.5, 1)).astype(np.float32)


def from_stars(stars: np.ndarray) -> Prediction:
    like_probability = expit(ODDS_PER_STAR * (stars - NEUTRAL_STARS))
    return Prediction(np.clip(stars, LOWEST_STARS, HIGHEST_STARS), like_probability)


@dataclass(frozen=True, eq=False)
class Popular:
    """The same list for everyone, and the baseline from which other models predict stars."""

    likes: np.ndarray  # (n_movies,) members who liked each film, plus its fame, which is below 1
    mean_stars: np.ndarray  # (n_movies,) allowing for harsh and generous raters

    def score(self, history: History) -> np.ndarray:
        return self.likes

    def predict(self, history: History, movie_indices: np.ndarray) -> Prediction:
        return from_stars(self.mean_stars[movie_indices])

    def baseline(self, history: History, movie_indices: np.ndarray) -> np.ndarray:
        """Give each film's mean, moved by this member's habit of rating high or low."""
        above = history.stars - self.mean_stars[history.movie_indices]
        return self.mean_stars[movie_indices] + shrunk_mean(above.sum(), len(history), STEADYING_RATINGS)

    def surprises(self, history: History) -> np.ndarray:
        return history.stars - self.baseline(history, history.movie_indices)


@dataclass(frozen=True, eq=False)
class NaiveBayes:
    content: ContentModel
    muted: frozenset[Feature]

    def score(self, history: History) -> np.ndarray:
        # Content says nothing of which films people watch, and alone it favours those that have least.
        return Taste(self.content, history, self.muted).scores() + 0.1 * np.log1p(self.content.raters)

    def predict(self, history: History, movie_indices: np.ndarray) -> Prediction:
        """The chance is the posterior; the stars lie that far from the mean dislike to the mean like."""
        like_probability = expit(Taste(self.content, history, self.muted).log_odds(movie_indices))
        like = np.append(history.stars[history.liked], NEUTRAL_STARS + 1).mean()
        dislike = np.append(history.stars[~history.liked], NEUTRAL_STARS - 1).mean()
        return Prediction(dislike + like_probability * (like - dislike), like_probability)
