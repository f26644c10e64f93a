"""Say who has the leading parts: from the billing where it is known, and elsewhere by a guess."""

from __future__ import annotations

import numpy as np

from recommender.engine.content.features import ACTOR, DIRECTOR, Entries

LEADING_PARTS = 6  # About how many a film has.
LEADING = 0.25  # The billing below which a part is too small to be named.
_LONG_CAST = 50
_ESTABLISHED = 8  # Films.
_CAMEO = 0.1
_SUPPORTING = 0.2  # The most that anyone outside a film's known leads gets.
_SHORTEST = 0.4  # A list shorter than this share of the usual size says no more for that.


def guess_billing(
    entries: Entries, entry_kinds: np.ndarray, years: np.ndarray, raters: np.ndarray
) -> np.ndarray:
    """Give each entry the chance that it is a leading part: 1 for a short cast, and for other kinds.

    A short list of a film's cast names its stars, while bit players turn up only in long lists. So a
    film's leading parts go to those whose other lists are short for films of that age and fame,
    and who have many. Being a known lead counts as being in the shortest list, and being left out of the
    known leads as next to nothing.
    """
    acting = entry_kinds == ACTOR
    rows, columns = entries.rows[acting], entries.columns[acting]
    sizes = np.bincount(rows)[rows]
    usual = _usual_sizes(np.bincount(rows, minlength=len(years)), years, raters)[rows]
    parts = _totals(columns, np.ones(len(rows)))
    places = entries.places[acting]
    is_lead = places > 0
    is_known = _totals(rows, is_lead) > 0
    lengths = np.where(is_known, np.where(is_lead, _SHORTEST, 2), np.maximum(sizes / usual, _SHORTEST))
    stardom = _totals(columns, lengths**-2) ** 2 / (parts + 2) ** 1.4
    leading = LEADING_PARTS * stardom / _totals(rows, stardom)
    # The very longest lists include cameos and archive footage of stars.
    leading *= np.sqrt(np.minimum(_LONG_CAST / sizes, 1))
    # However long the list, its best-established names have real parts.
    brightest = np.zeros(len(years))
    np.maximum.at(brightest, rows, stardom)
    leading = np.maximum(leading, 0.5 * np.cbrt(stardom / brightest[rows]) * (parts >= _ESTABLISHED))
    # Someone who acts only in films they direct is known as a director, as Hitchcock is.
    directing = _also_directing(entries, entry_kinds)[acting]
    leading[directing & (_totals(columns, directing) >= 0.8 * parts)] = _CAMEO
    billing = np.ones(len(entry_kinds))
    guessed = np.where(sizes <= LEADING_PARTS, 1, np.minimum(leading, 1))
    stated = np.where(is_lead, np.maximum(1.1 - 0.1 * places, 0.5), np.minimum(guessed, _SUPPORTING))
    billing[acting] = np.where(is_known, stated, guessed)
    return billing


def _usual_sizes(sizes: np.ndarray, years: np.ndarray, raters: np.ndarray) -> np.ndarray:
    """Predict each film's cast size, since newer and better-known films have fuller lists."""
    listed, logs = sizes > 0, np.log(np.maximum(sizes, 1))
    usual = np.zeros(len(sizes))
    for levels in (years // 10, np.log2(raters + 1).round()):
        groups = np.unique(levels, return_inverse=True)[1]
        usual += _totals(groups, listed * (logs - usual)) / np.maximum(_totals(groups, listed), 1)
    return np.exp(usual)


def _totals(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Give each value the sum of its group."""
    return np.bincount(groups, values)[groups]


def _also_directing(entries: Entries, entry_kinds: np.ndarray) -> np.ndarray:
    directs = entry_kinds == DIRECTOR
    as_directors, director = np.unique(entries.columns[directs], return_inverse=True)
    names = np.array([b"%d%b" % (ACTOR, name[1:]) for name in entries.names[as_directors]], dtype=bytes)
    as_actors = np.searchsorted(entries.names, names).clip(max=len(entries.names) - 1)
    acts = (entries.names[as_actors] == names)[director]
    cells = entries.rows.astype(np.int64) * len(entries.names)
    wanted = cells[directs][acts] + as_actors[director][acts]
    cells += entries.columns  # In ascending order, as the entries are.
    places = np.searchsorted(cells, wanted).clip(max=len(cells) - 1)
    return np.bincount(places[cells[places] == wanted], minlength=len(cells)) > 0
