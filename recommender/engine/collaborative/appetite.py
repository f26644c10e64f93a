"""How much one member wants new films, old ones, hits and rarities, learned from their own history."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from recommender.engine.collaborative.cold_start import ColdStart
from recommender.engine.collaborative.timeline import ALL, JUST, LATELY, Timeline
from recommender.engine.content.model import ContentModel
from recommender.engine.data import YEAR, Columns, History

UNKNOWN_AGE = 10  # years, for a film with no year
_FIRST_YEAR, _N_YEARS = 1870, 331
_AGE_EDGES = np.array([1.5, 3, 5, 8, 12, 18, 27, 40])  # in years since the start of the year of release
_TIER_EDGES = np.array([25, 60, 140, 300, 600, 1200, 2500, 5000])  # in places by audience
_N_GROUPS = len(_AGE_EDGES) + 1
_NEARBY_YEARS = np.array([0.1, 0.2, 0.4, 1, 0.4, 0.2, 0.1])
_STEADYING_RATINGS = 6  # imagined, and spread over the ages as everyone's likes are
_STEADYING_NEW = 3  # the same, for the share of new films
_OLD_RATING = 0.1  # what the oldest rating weighs beside the latest


@dataclass(frozen=True, eq=False)
class Strata:
    """The catalogue grouped by year and by audience. It is derived from a model, not stored."""

    years: np.ndarray  # each film's year as an index, with _N_YEARS for an unknown one
    likes_by_year: np.ndarray  # to expect, on no particular scale
    new_likes_by_year: np.ndarray
    tiers: np.ndarray  # each film's, from 0 for the best liked
    tier_sizes: np.ndarray
    is_new: np.ndarray  # released too lately for members to have rated it much

    @classmethod
    def of(cls, content: ContentModel, cold_start: ColdStart) -> Strata:
        years = np.nan_to_num((content.years - _FIRST_YEAR).clip(0, _N_YEARS - 1), nan=_N_YEARS).astype(
            np.intp
        )
        least = np.sort(-cold_start.audience)[_TIER_EDGES[len(years) > _TIER_EDGES]]
        tiers = least.searchsorted(-cold_start.audience, "right")
        is_new = (content.years >= cold_start.first_new_year) & (cold_start.coldness > 0.5)
        likes = np.expm1(cold_start.audience)
        by_year, new_by_year = (
            np.bincount(years, counts, _N_YEARS + 1) for counts in (likes, likes * is_new)
        )
        return cls(years, by_year, new_by_year, tiers, np.bincount(tiers, minlength=_N_GROUPS), is_new)


class Appetite:
    """A *lift* is the log of how many times more of a member's choices than of everyone's are of an age."""

    def __init__(self, strata: Strata, history: History, timeline: Timeline, now: float) -> None:
        self.strata, movies, spans = strata, history.movie_indices, timeline.weights
        self.ages = np.append(1970 + now / YEAR - _FIRST_YEAR - np.arange(_N_YEARS), UNKNOWN_AGE)
        weights = (spans[LATELY] + _OLD_RATING * spans[ALL]) * np.where(history.liked, 1, 0.5)
        weights *= history.stars > 1  # Turning a film down shows no appetite for its kind.
        released = self.ages >= 0
        usually_new = strata.new_likes_by_year @ released / (strata.likes_by_year @ released + 1e-9)
        chosen_new = weights @ strata.is_new[movies] + _STEADYING_NEW * usually_new
        self.new_share = float(chosen_new / (weights.sum() + _STEADYING_NEW))
        years, tiers = strata.years[movies], strata.tiers[movies]
        ages_then = self.ages[years] - np.fmax(now - history.times, 0) / YEAR
        groups = _AGE_EDGES.searchsorted(self.ages)
        usual: np.ndarray = np.bincount(groups, strata.likes_by_year * released, _N_GROUPS)
        usual += 0.01 * usual.sum() + 1e-9
        usual /= usual.sum()

        def lifts(own_groups: np.ndarray) -> np.ndarray:
            own = np.bincount(own_groups, weights, _N_GROUPS) + _STEADYING_RATINGS * usual
            return np.log(own / own.sum() / usual)[groups]

        # To follow new releases is one thing, and to keep to the films of one decade another.
        self.lifts = {
            "appetite_age": lifts(_AGE_EDGES.searchsorted(ages_then)),
            "appetite_era": lifts(groups[years]),
        }
        self._by_year = self.lifts.copy()
        # The more of a tier a member has rated, the likelier that they have passed the rest over.
        covered = (np.bincount(tiers, minlength=_N_GROUPS) + 0.5) / (strata.tier_sizes + 1)
        self._by_tier = {"appetite_tier_covered": np.log(covered)}
        for name, span in (("lately", spans[LATELY]), ("just", spans[JUST])):
            own = np.bincount(tiers, span, _N_GROUPS) + 0.3
            self._by_tier[f"appetite_tier_{name}"] = np.log(own / own.sum())
            nearby = np.convolve(np.bincount(years, span, _N_YEARS + 1), _NEARBY_YEARS, "same")
            self._by_year[f"appetite_year_{name}"] = np.log(nearby / (span.sum() + 1) + 0.01)

    def columns(self, movie_indices: np.ndarray) -> Columns:
        years, tiers = self.strata.years[movie_indices], self.strata.tiers[movie_indices]
        return {
            **{name: values[years] for name, values in self._by_year.items()},
            **{name: values[tiers] for name, values in self._by_tier.items()},
        }
