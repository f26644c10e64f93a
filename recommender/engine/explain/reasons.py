"""Find the most specific true reason for a pick, or what counts against a poor match.

A reason cites only films that really lift the pick in the member's ranking, and that resemble it in a way
that it names. It depends on the member and the film alone, so it is the same on every page.
"""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.special import logit

from recommender.engine.content.taste import indices
from recommender.engine.data import Feature, FeedbackKind
from recommender.engine.explain.evidence import closest_ratings
from recommender.engine.explain.people import Tables, find_people
from recommender.engine.explain.resemblance import MOST_MOVIES, find_movies
from recommender.engine.member import Member
from recommender.engine.prediction.predictor import Term

# A smaller estimated lift too often has the wrong sign. An unrated film's is steadier, being of content.
_LEAST_LIFT, _LEAST_LIFT_UNRATED = 0.06, 0.015
# A match is poor below the first chance. Up to the second, it is poor unless only the member's being hard to
# please holds it down.
_POOR, _DOUBTFUL = logit(0.35), logit(0.5)
_ACCLAIMED, _ABOVE_USUAL = 3.85, 0.15  # Stars. The second is for a site whose members like everything.
_NEIGHBOURS_AGREE, _NEIGHBOURS_LIFT = 0.75, 0.1  # The share of them who liked it, and their log-odds


class ReasonKind(StrEnum):
    PAIR = "pair"  # A genre and an actor, both in the film and in each cited one.
    DIRECTOR = "director"
    ACTOR = "actor"
    MOVIES = "movies"  # Films that lead to it, with the features they share. With none, it is a series.
    NEIGHBOURS = "neighbours"  # Members who rate alike liked it more than others did.
    ACCLAIMED = "acclaimed"  # Nothing personal applies, and it is very well received.
    POPULAR = "popular"  # Nothing personal applies, and it is widely rated or well known.
    DISCOVERY = "discovery"  # Nothing personal applies, and it is little known.
    AGAINST = "against"  # A poor match.


@dataclass(frozen=True)
class Reason:
    kind: ReasonKind
    features: tuple[Feature, ...] = ()
    movie_indices: tuple[int, ...] = ()  # Up to five films that it rests on, weightiest first
    basis: FeedbackKind = FeedbackKind.RATED  # Whether the member liked, watched or saved them
    against: Term | None = None  # What counts most against a poor match
    disliked_movie_indices: tuple[int, ...] = ()

    @property
    def personal(self) -> bool:
        return bool(self.movie_indices)


def find_reasons(member: Member, movie_indices: np.ndarray) -> list[Reason]:
    """Give one reason a film."""
    movies = indices(movie_indices)
    if not len(member.feedback) or not len(movies):
        return [_by_renown(member, movie) for movie in movies]
    terms = member.predictor.terms(movies)
    log_odds = sum(terms.values())
    is_poor = log_odds < np.minimum(np.maximum(terms[Term.GENEROSITY], _POOR), _DOUBTFUL)
    reasons = {
        row: _against(member, movies[row], {term: values[row] for term, values in terms.items()})
        for row in is_poor.nonzero()[0].tolist()
    }
    loose: dict[int, Reason] = {}
    for row, reason, is_loose in _by_own_movies(member, movies, settled=reasons):
        (loose if is_loose else reasons).setdefault(row, reason)
    if len(reasons) == len(movies):
        return [reasons[row] for row in range(len(movies))]
    votes, reception = member.predictor.votes(movies), member.model.predictor.reception
    by_neighbours = terms[Term.NEIGHBOURS] >= _NEIGHBOURS_LIFT
    by_neighbours &= votes.likes >= _NEIGHBOURS_AGREE * votes.voters
    is_acclaimed = reception.biases[movies] >= max(_ACCLAIMED - reception.usual_stars, _ABOVE_USUAL)

    def by_others(row: int) -> Reason:
        if by_neighbours[row]:
            return Reason(ReasonKind.NEIGHBOURS)
        if is_acclaimed[row]:
            return Reason(ReasonKind.ACCLAIMED)
        return loose.get(row) or _by_renown(member, movies[row])

    return [reasons.get(row) or by_others(row) for row in range(len(movies))]


def _by_renown(member: Member, movie: int) -> Reason:
    return Reason(ReasonKind.POPULAR if member.model.content.popular[movie] else ReasonKind.DISCOVERY)


def _by_own_movies(
    member: Member, movies: np.ndarray, settled: Container[int]
) -> Iterator[tuple[int, Reason, bool]]:
    """Give rows, reasons and whether they are loose: from likes, then films watched, then those saved.

    It passes over the rows that are `settled`, to which the caller adds.
    """
    rows = [row for row in range(len(movies)) if row not in settled]
    if not rows or not member.feedback.liked.any():
        return
    taste, content, movies = member.ranking_taste, member.model.content, movies[rows]
    tables, influence, closeness = Tables.of(taste), member.influence(movies), taste.closeness(movies)
    # A film that the member has rated or saved is no reason for itself.
    influence = np.multiply(
        np.maximum(influence, 0), movies[:, None] != taste.movie_indices, dtype=np.float32
    )
    least = np.interp(content.raters[movies], (0, 20), (_LEAST_LIFT_UNRATED, _LEAST_LIFT))
    for basis in (FeedbackKind.RATED, FeedbackKind.SEEN, FeedbackKind.SAVED):
        if not (left := [place for place, row in enumerate(rows) if row not in settled]):
            return
        if len(left) < len(rows):
            rows = [rows[place] for place in left]
            movies, influence, closeness, least = (
                part[left] for part in (movies, influence, closeness, least)
            )
            closeness.flags.writeable = False  # As it was, so that Numba compiles once.
        citable = taste.liked & (member.feedback_kinds == basis.value)
        if not (n_citable := np.count_nonzero(citable)):
            continue
        lifts = np.multiply(influence, citable, order="C")
        # Just under the mean, so that likes which all count equally still qualify after rounding.
        ordinary = 0.999 * lifts.sum(axis=1, dtype=np.float64) / n_citable
        people = find_people(tables, content.kind_starts[1], movies, lifts, ordinary, least)
        fellows, is_loose = find_movies(tables, movies, lifts, np.maximum(0.7 * ordinary, least), closeness)
        for row, by_person, by_movies, loose in zip(
            rows, people.tolist(), fellows.tolist(), is_loose.tolist(), strict=True
        ):
            is_sequel = by_movies[0] >= 0 and by_movies[MOST_MOVIES] < 0
            if by_person[1] >= 0 and not is_sequel:
                columns, cited = by_person[:2], by_person[2:]
                kind = ReasonKind.PAIR if columns[0] >= 0 else ReasonKind(content.feature(columns[1]).kind)
            elif by_movies[0] >= 0:
                kind, cited, columns = ReasonKind.MOVIES, by_movies[:MOST_MOVIES], by_movies[MOST_MOVIES:]
            else:
                continue
            features = tuple(content.feature(column) for column in columns if column >= 0)
            reason = Reason(kind, features, tuple(index for index in cited if index >= 0), basis)
            yield row, reason, kind == ReasonKind.MOVIES and loose


def _against(member: Member, movie: int, terms: dict[Term, float]) -> Reason:
    """Name the weightiest thing against a film. Being hard to please is last, as it is true of every film."""
    features = member.predictor.feature_terms(movie)
    entries, by_feature = features.entries, features.log_odds
    terms = terms | {Term.FEATURES: by_feature.min(initial=0), Term.GENEROSITY: -1e-9}
    worst = min(terms, key=terms.__getitem__)
    if worst == Term.FEATURES:
        content = member.model.content
        feature = content.feature(content.columns[entries[by_feature.argmin()]])
        return Reason(ReasonKind.AGAINST, (feature,), against=worst)
    disliked: tuple[int, ...] = ()
    if worst == Term.OWN_MOVIES:
        disliked = closest_ratings(member.predictor, movie).disliked_movie_indices[:MOST_MOVIES]
    return Reason(ReasonKind.AGAINST, against=worst, disliked_movie_indices=disliked)
