"""What the site has learned about a member, for and against, with the films that taught it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from recommender.engine.content.billing import LEADING
from recommender.engine.content.features import ACTOR, DIRECTOR, KEYWORD, KINDS, WORD
from recommender.engine.content.taste import DISLIKE, LIKE, Taste
from recommender.engine.data import Feature
from recommender.engine.explain.evidence import Evidence, gather_evidence
from recommender.engine.explain.people import Tables, find_entry, is_overshadowed

# People and words are many, so their best-looking owe more to luck; a decade says less than a genre.
_INTEREST = np.array([1.0, 0.6, 0.7, 1.0, 0.9, 0.8, 0.4], np.float32)
# A household's own small collection may be half one actor, and that actor is still a taste.
_HIGHEST_RATES = np.array([0.45, 1.0, 1.0, 0.05, 0.05, 0.1, 1.0], np.float32)
_MOST_OF_A_KIND = {ACTOR: 0.4, DIRECTOR: 0.4, KEYWORD: 0.3, WORD: 0.15}  # Shares of a list.


@dataclass(frozen=True)
class Leaning:
    feature: Feature
    strength: float  # Above 0 for the feature, below 0 against it.
    evidence: Evidence


@dataclass(frozen=True)
class Learned:
    favoured: list[Leaning]  # Strongest first.
    disfavoured: list[Leaning]


def learned_taste(taste: Taste, count: int = 12) -> Learned:
    """Give up to `count` features that draw the member to a film, and as many that put them off."""
    return Learned(_strongest(taste, LIKE, count), _strongest(taste, DISLIKE, count))


def slot_strengths(taste: Taste, side: int) -> tuple[np.ndarray, np.ndarray]:
    """Say how strongly each slot marks the member's likes (or dislikes), and whether it leans that way.

    Strength is √(films with it) × (log lift over the population + 3 × log-odds over the other class).
    """
    kinds = taste.kinds
    own, other = taste.counts[side], taste.counts[1 - side]
    lean = taste.evidence * (1 if side == LIKE else -1)
    lift = taste.lift(side, np.minimum(taste.rates, _HIGHEST_RATES[kinds]))
    strengths = np.sqrt(own) * (lift * (1 if side == LIKE else 0.5) + 3 * lean) * _INTEREST[kinds]
    # Watching many films of a kind is a taste for it even if some disappoint, but never a distaste.
    leans = (own > other) & (lean > -0.1) if side == LIKE else (own >= other) & (lean > 0.02)
    return np.maximum(strengths, 0) * (own >= least_movies(taste, side)), leans


def least_movies(taste: Taste, side: int) -> int:
    """Once a class has a few films, a feature of only one of them is taken for chance."""
    return 2 if taste.class_counts[side] >= 5 else 1


def strongest_slots(taste: Taste, strengths: np.ndarray, kind: int, count: int) -> list[int]:
    """Give the best slots of a kind. Between equally supported features the rarer has more lift."""
    span = taste.spans[kind]
    slots = span.start + np.flatnonzero(strengths[span] > 0)
    return slots[np.argsort(-strengths[slots], kind="stable")[:count]].tolist()


def independent_share(taste: Taste, positions: np.ndarray, billing: np.ndarray, counted: float) -> float:
    """Say what share of a feature's `counted` sightings some rated films are worth, from 0 to 1.

    Three parts of one franchise are hardly three opinions, and a small part is hardly one. But someone
    who keeps turning up is less likely to have small parts than any one guess at the billing says.
    """
    franchises = len(set(taste.content.franchises[taste.movie_indices[positions]].tolist()))
    distinct = franchises + 0.25 * (len(positions) - franchises)
    return distinct / counted * min(1.0, float(billing.sum()) / len(billing) ** 0.5 / 0.8)


def is_worth_naming(tables: Tables, column: int, movies: np.ndarray, side: int = LIKE) -> bool:
    """Leave out a star's hangers-on, and words from plots, which mean little out of their sentences."""
    if tables.kinds[column] == WORD:
        return all(tables.tag_counts[find_entry(tables, int(movie), column)] for movie in movies[:3])
    return tables.kinds[column] != ACTOR or side != LIKE or not is_overshadowed(tables, column, movies)


def _strongest(taste: Taste, side: int, count: int) -> list[Leaning]:
    strengths, least = np.multiply(*slot_strengths(taste, side)), least_movies(taste, side)
    options, tables = [], Tables.of(taste)
    for kind in range(len(KINDS)):
        for slot in strongest_slots(taste, strengths, kind, 5 * count):
            positions, billing = taste.rated_with(taste.columns[slot])
            kept = (taste.liked[positions] == (side == LIKE)) & (billing >= LEADING)
            movies, column = taste.movie_indices[positions[kept]], int(taste.columns[slot])
            if len(movies) >= (3 if kind == WORD else least) and is_worth_naming(
                tables, column, movies, side
            ):
                worth = independent_share(taste, positions[kept], billing[kept], taste.counts[side, slot])
                # Among thousands of people and words, some are in two of the films by chance.
                worth *= kept.sum() / (kept.sum() + 1.5) if kind in _MOST_OF_A_KIND else 1
                options.append((strengths[slot] * worth, slot, kind, frozenset(positions[kept].tolist())))
    chosen: list[tuple[int, frozenset[int], Leaning]] = []
    for strength, slot, kind, movies in sorted(options, key=lambda option: -option[0]):
        fellows = [others for other_kind, others, _ in chosen if other_kind == kind]
        # A film's or franchise's whole cast would otherwise fill the page with one fact.
        echoes = sum(movies <= others for others in fellows) if kind in (ACTOR, WORD) else 0
        room = len(chosen) < count and len(fellows) < count * _MOST_OF_A_KIND.get(kind, 1)
        if room and echoes < 2:
            column, signed = taste.columns[slot], float(strength if side == LIKE else -strength)
            leaning = Leaning(taste.content.feature(column), signed, gather_evidence(taste, column))
            chosen.append((kind, movies, leaning))
    return [leaning for *_, leaning in chosen]
