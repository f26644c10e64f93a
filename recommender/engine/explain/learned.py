"""What the site has learned about a member, for and against, with the films that taught it."""

from __future__ import annotations

from collections import defaultdict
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
    own, other = taste.counts[side], taste.counts[1 - side]
    lean = taste.evidence * (1 if side == LIKE else -1)
    lift = taste.lift(side, np.minimum(taste.rates, taste.by_kind(_HIGHEST_RATES)))
    strengths = np.sqrt(own) * (lift * (1 if side == LIKE else 0.5) + 3 * lean) * taste.by_kind(_INTEREST)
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


def independent_shares(taste: Taste, side: int) -> tuple[np.ndarray, np.ndarray]:
    """For each slot, count the likes (or dislikes) that it has a real part in, and say what share of its
    counted sightings they are worth, from 0 to 1.

    Three parts of one franchise are hardly three opinions, and a small part is hardly one. But someone
    who keeps turning up is less likely to have small parts than any one guess at the billing says.
    """
    content, n_slots = taste.content, len(taste.columns)
    movies = taste.movie_indices[taste.liked == (side == LIKE)]
    rows, entries = content.entries_of(movies)
    leading = content.billing[entries] >= LEADING
    rows, entries = rows[leading], entries[leading]
    slots = taste.slots[content.columns[entries]]
    sightings = np.bincount(slots, minlength=n_slots)
    pairs = np.sort(content.franchises[movies].astype(np.int64)[rows] * n_slots + slots)
    repeats = np.bincount(pairs[1:][pairs[1:] == pairs[:-1]] % n_slots, minlength=n_slots)
    billing = np.bincount(slots, content.billing[entries], n_slots) / np.sqrt(np.maximum(sightings, 1))
    distinct = (sightings - 0.75 * repeats) * np.minimum(billing / 0.8, 1)
    return sightings, distinct / np.maximum(taste.counts[side], 1e-9)


def is_worth_naming(tables: Tables, column: int, movies: np.ndarray, side: int = LIKE) -> bool:
    """Leave out a star's hangers-on, and words from plots, which mean little out of their sentences."""
    if tables.kinds[column] == WORD:
        return all(tables.tag_counts[find_entry(tables, int(movie), column)] for movie in movies[:3])
    return tables.kinds[column] != ACTOR or side != LIKE or not is_overshadowed(tables, column, movies)


def _strongest(taste: Taste, side: int, count: int) -> list[Leaning]:
    strengths, tables = np.multiply(*slot_strengths(taste, side)), Tables.of(taste)
    slots = np.array(
        [slot for kind in range(len(KINDS)) for slot in strongest_slots(taste, strengths, kind, 5 * count)],
        int,
    )
    sightings, shares = (values[slots] for values in independent_shares(taste, side))
    kinds = taste.content.kinds[taste.columns[slots]]
    # Among thousands of people and words, some are in two of the films by chance.
    shares *= np.where(np.isin(kinds, list(_MOST_OF_A_KIND)), sightings / (sightings + 1.5), 1)
    worths = strengths[slots] * shares
    enough = np.flatnonzero(sightings >= np.where(kinds == WORD, 3, least_movies(taste, side)))
    leanings: list[Leaning] = []
    chosen: dict[int, list[set[int]]] = defaultdict(list)  # The films behind each leaning, by its kind
    for option in enough[np.argsort(-worths[enough], kind="stable")].tolist():
        kind, column = int(kinds[option]), int(taste.columns[slots[option]])
        if len(leanings) == count:
            break
        if len(chosen[kind]) >= count * _MOST_OF_A_KIND.get(kind, 1):
            continue
        positions, billing = taste.rated_with(column)
        movies = taste.movie_indices[
            positions[(taste.liked[positions] == (side == LIKE)) & (billing >= LEADING)]
        ]
        behind = set(movies.tolist())
        # A film's or franchise's whole cast would otherwise fill the page with one fact.
        echoes = sum(behind <= others for others in chosen[kind]) if kind in (ACTOR, WORD) else 0
        if echoes < 2 and is_worth_naming(tables, column, movies, side):
            strength = float(worths[option] if side == LIKE else -worths[option])
            leanings.append(Leaning(taste.content.feature(column), strength, gather_evidence(taste, column)))
            chosen[kind].append(behind)
    return leanings
