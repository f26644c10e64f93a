"""Find members who once rated what this one is rating now, and see what they rated next.

Histories are cut into *windows* of a few ratings. A window's fit is the decayed sum of the member's
recent films found in it and in the windows before it. Its films gain the fourth power of that, so a few
close matches outweigh many faint ones, which no table of pairs can express. Session-based nearest
neighbours work much the same way (Garg and others, 2019).
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numba import njit

from recommender.engine.collaborative.popularity_over_time import PopularityOverTime
from recommender.engine.collaborative.timeline import JUST, LATELY, Timeline
from recommender.engine.data import YEAR, Columns, History, Ratings
from recommender.engine.ordering import first_members, member_bounds

MOST_RATINGS = 600_000  # Larger sites are sampled: a request passes once over every window.
WINDOW = 8  # ratings
_FOLLOWED = 500  # about this many windows of best fit
_USUAL_PLACE = 30  # The unrated film with this place by gain sets the scale.
_OWN_LIKENESS = 0.75  # Dice's measure, from which a stored history is taken for the member's own
_EARLIER_WEIGHT = 0.1  # of the ratings before the last few
_NEGLIGIBLE = 0.03  # of the weightiest rating
_RARITY_POWER = 0.3  # Sharing a rare film says more than sharing a hit.
# What a fit keeps from one window to the next, for a history of this length. A keen rater gets through more
# of a list, so their matches reach further ahead.
_DECAY, _USUAL_HISTORY = 0.85, 80
_DISTANCE_POWER = 0.35  # A window from years away says less of what comes next.
# Under three stars, a film is no reason to follow those who watched it.
_WEIGHT_BY_STARS = (2.5, 3), (0, 1)

_compiled = njit(cache=True, nogil=True, fastmath=True)


@dataclass(frozen=True, eq=False)
class SessionIndex:
    """Windows in order, member after member, with no identities, stars or exact times."""

    movies: np.ndarray  # (n_windows, WINDOW) movie indices, padded with -1
    continues: np.ndarray  # whether a window is by the same member as the one before
    periods: np.ndarray
    starts: np.ndarray  # Film f is in windows[starts[f] : starts[f + 1]]. The last range is empty.
    windows: np.ndarray


def fit_session_index(ratings: Ratings, n_movies: int, periods: PopularityOverTime) -> SessionIndex:
    """`ratings` are in canonical order."""
    ratings = first_members(ratings, MOST_RATINGS)
    places = np.arange(len(ratings)) - member_bounds(ratings)[ratings.member_indices]
    opens = places % WINDOW == 0
    windows = (np.cumsum(opens) - 1).astype(np.int32)
    movies = np.full((opens.sum(), WINDOW), -1, np.int32)
    movies[windows, places % WINDOW] = ratings.movie_indices
    arrays = (
        movies,
        places[opens] > 0,
        periods.of(ratings.times[opens]).astype(np.uint8),
        np.append(0, np.cumsum(np.bincount(ratings.movie_indices, minlength=n_movies + 1))),
        windows[np.argsort(ratings.movie_indices, kind="stable")],
    )
    for array in arrays:
        array.flags.writeable = False  # As when memory-mapped, so that numba compiles one kernel.
    return SessionIndex(*arrays)


class SessionScores:
    """What the sessions say to one member: the unrated `movies` that gain, and by what `signals`."""

    def __init__(
        self,
        sessions: SessionIndex,
        periods: PopularityOverTime,
        history: History,
        timeline: Timeline,
        n_movies: int,
    ):
        self.sessions, self._n_history = sessions, len(history)
        rows = np.minimum(history.movie_indices, len(sessions.starts) - 2)
        weights = timeline.weights[JUST] + _EARLIER_WEIGHT * timeline.weights[LATELY]
        weights = weights * np.interp(history.stars, *_WEIGHT_BY_STARS)
        self._used = np.flatnonzero(weights > _NEGLIGIBLE * weights.max(initial=0))
        self._rows = rows = rows[self._used].astype(np.int32)
        rarity = (sessions.starts[rows + 1] - sessions.starts[rows] + 5.0) ** -_RARITY_POWER
        self._weights = (weights[self._used] * rarity).astype(np.float32)
        self._decay = np.float32(_DECAY ** ((_USUAL_HISTORY / (len(history) + 1)) ** 0.5))
        years_apart = np.fmax(np.abs(periods.ends - periods.ends[periods.of(timeline.latest)]), 0) / YEAR
        self._nearness = ((1 + years_apart) ** -_DISTANCE_POWER).astype(np.float32)
        postings = sessions.starts, sessions.windows, rows, self._weights
        fits = _fits(*postings, sessions.continues, self._decay, sessions.periods, self._nearness)
        fits[_own_windows(sessions, fits, history, n_movies)] = 0
        sample, place = fits[::WINDOW], _FOLLOWED // WINDOW
        least = np.partition(sample, -place)[-place] if len(sample) > place else 0
        self._followed = np.flatnonzero(fits > least)
        self._fits = fits[self._followed]
        self._gains, movies = _gains(sessions.movies, self._followed, self._fits, n_movies)
        self._gains[history.movie_indices] = 0
        self.movies = movies[self._gains[movies] > 0]
        gains = self._gains[self.movies]
        # Not a mean square, which one very close match would swamp.
        place = min(_USUAL_PLACE, len(gains))
        self._scale = np.float32(0.3 * np.partition(gains, -place)[-place] + 1e-6 if place else 1)
        self.signals = np.arcsinh(gains / self._scale)

    def columns(self, movie_indices: np.ndarray) -> Columns:
        return {"session_knn": np.arcsinh(self._gains[movie_indices] / self._scale)}

    def influence(self, movie_indices: np.ndarray, gradients: Columns) -> np.ndarray:
        """Share out each film's signal, times its gradient, among the ratings behind it: (n, n_history)."""
        sessions, (movies, asked) = self.sessions, np.unique(movie_indices, return_inverse=True)
        askers, raters = np.full((2, len(self._gains) + 1), -1, np.int32)
        askers[movies], raters[self._rows] = np.arange(len(movies)), np.arange(len(self._rows))
        strengths = self._fits**3 * self._nearness[sessions.periods[self._followed]]
        shares = np.zeros((len(movies), len(self._rows)), np.float32)
        _trace(
            shares,
            sessions.movies,
            sessions.continues,
            self._decay,
            self._followed,
            strengths,
            askers,
            raters,
        )
        # To first order the factor is the power, 4. But without a rating the scale shrinks too.
        at_gains = 2 * gradients["session_knn"] / np.hypot(self._scale, self._gains[movie_indices])
        lifts = np.zeros((len(movie_indices), self._n_history), np.float32)
        lifts[:, self._used] = shares[asked] * self._weights * at_gains[:, None]
        return lifts


def _own_windows(sessions: SessionIndex, fits: np.ndarray, history: History, n_movies: int) -> slice:
    """Find the member's own stored windows, which would lead straight to any rating since removed."""
    if not len(fits):
        return slice(0)
    best, firsts = fits.argmax(), np.flatnonzero(~sessions.continues)
    start, end = np.append(firsts, len(fits))[firsts.searchsorted(best, "right") - 1 :][:2]
    rated, stored = np.zeros(n_movies + 1, bool), sessions.movies[start:end]
    rated[history.movie_indices] = True
    shared = rated[stored].sum()
    is_own = shared >= WINDOW and 2 * shared >= _OWN_LIKENESS * ((stored >= 0).sum() + len(history))
    return slice(start, end) if is_own else slice(0)


@_compiled
def _fits(
    starts: np.ndarray,
    windows: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    continues: np.ndarray,
    decay: np.float32,
    periods: np.ndarray,
    nearness: np.ndarray,
) -> np.ndarray:
    fits = np.zeros(len(continues), np.float32)
    for number, row in enumerate(rows):
        for entry in range(starts[row], starts[row + 1]):
            fits[windows[entry]] += weights[number]
    carried = np.float32(0)
    for window in range(len(fits)):
        # Dropping what is faint keeps clear of subnormal floats, which are a hundred times slower.
        carried = carried * (decay * np.float32(continues[window] & (carried > 1e-4))) + fits[window]
        fits[window] = carried * nearness[periods[window]]
    return fits


@_compiled
def _gains(
    movies: np.ndarray, followed: np.ndarray, fits: np.ndarray, n_movies: int
) -> tuple[np.ndarray, np.ndarray]:
    """Give every film's gain, and the films that have any."""
    gains, found, count = np.zeros(n_movies, np.float32), np.empty(len(followed) * WINDOW, np.int32), 0
    for number, window in enumerate(followed):
        gain = fits[number] ** 4 + np.float32(1e-30)
        for movie in movies[window]:
            if movie >= 0:
                found[count] = movie
                count += gains[movie] == 0
                gains[movie] += gain
    return gains, found[:count]


@_compiled
def _trace(
    shares: np.ndarray,
    movies: np.ndarray,
    continues: np.ndarray,
    decay: np.float32,
    followed: np.ndarray,
    strengths: np.ndarray,
    askers: np.ndarray,
    raters: np.ndarray,
) -> None:
    """Walk back from each followed window that holds a film asked about, to the rated films before it."""
    for number, last in enumerate(followed):
        for movie in movies[last]:
            window, reach = last, np.float32(askers[movie] >= 0)
            while reach > 0.02:
                for earlier in movies[window]:
                    if raters[earlier] >= 0:
                        shares[askers[movie], raters[earlier]] += reach * strengths[number]
                reach *= decay * np.float32(continues[window])
                window -= 1
