"""Say who has the leading parts: from the billing where it is known, and elsewhere by a guess."""

from __future__ import annotations

import numpy as np
from scipy.special import expit

from recommender.engine.content.features import ACTOR, DIRECTOR, Entries

LEADING_PARTS = 5  # About how many a film has.
LEADING = 0.25  # The billing below which a part is too small to be named.
_SHORT_CAST = 6  # So short a list names only leads.
_ESTABLISHED = 8  # Films.
_CAMEO = 0.1
_SUPPORTING = 0.2  # The most that anyone outside a film's known leads gets.


def guess_billing(
    entries: Entries, entry_kinds: np.ndarray, years: np.ndarray, raters: np.ndarray
) -> np.ndarray:
    """Give each entry the chance that it is a leading part: 1 for a short cast, and for other kinds.

    A film's leading parts go to those who lead where the billing is known, who have many parts, and whose
    lists are short for films of that age and fame: bit players turn up only in long lists. The weights
    are a logistic regression's, fitted to the starter catalogue's model-labelled leads.
    """
    acting = entry_kinds == ACTOR
    rows, columns, places = entries.rows[acting], entries.columns[acting], entries.places[acting]
    sizes = np.bincount(rows)[rows]
    listed, among_listed, cast_sizes = np.unique(rows, return_inverse=True, return_counts=True)
    usual = _usual_sizes(cast_sizes, years[listed], raters[listed])[among_listed]
    is_lead = places > 0
    is_known = _totals(rows, is_lead) > 0
    parts, known, leads = (_totals(columns, values) for values in (np.ones(len(rows)), is_known, is_lead))
    shortness = _totals(columns, ~is_known * np.maximum(sizes / usual, 0.4) ** -2)
    chances = expit(
        1.6
        + np.log((leads + 0.3) / (known - leads + 1))
        - 0.3 * np.log1p(leads)
        + 0.6 * np.log((shortness + 1) / (parts - known + 1))
        + 0.75 * np.log(parts)
        - 1.2 * np.log(sizes)
    )
    guessed = np.where(
        sizes <= _SHORT_CAST, 1, np.minimum(LEADING_PARTS * chances / _totals(rows, chances), 1)
    )
    # However long the list, its brightest established name has a real part.
    brightest = np.zeros(len(years))
    np.maximum.at(brightest, rows, chances)
    guessed = np.maximum(guessed, 0.35 * chances / brightest[rows] * (parts >= _ESTABLISHED))
    # Someone who acts only in films they direct is known as a director, as Hitchcock is.
    directing = _also_directing(entries, entry_kinds)[acting]
    guessed[directing & (_totals(columns, directing) >= 0.8 * parts) & (sizes > _SHORT_CAST)] = _CAMEO
    stated = np.where(is_lead, np.maximum(1.1 - 0.1 * places, 0.5), np.minimum(guessed, _SUPPORTING))
    billing = np.ones(len(entry_kinds))
    billing[acting] = np.where(is_known, stated, guessed)
    return billing


def _usual_sizes(sizes: np.ndarray, years: np.ndarray, raters: np.ndarray) -> np.ndarray:
    """Predict each film's cast size, since newer and better-known films have fuller lists."""
    logs, usual = np.log(sizes), np.zeros(len(sizes))
    for levels in (years // 10, np.log2(raters + 1).round()):
        groups = np.unique(levels, return_inverse=True)[1]
        usual += _totals(groups, logs - usual) / np.bincount(groups)[groups]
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
