"""Rows of picks named for a member's strongest tastes, and one of new releases."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from django.utils.translation import gettext

from catalog.models import Movie
from catalog.search.browse import movies_in_order
from recommender.engine.data import FeatureKind, FeedbackKind
from recommender.engine.explain.people import MOST_CITED
from recommender.engine.explain.shelves import Shelf, find_shelves, shelf_taste
from recommender.engine.member import SHELF_BATCH
from recommender.engine.settings import Algorithm
from recommender.feature_names import NamedFeature
from recommender.serving.answers import digest
from recommender.serving.movies import MovieLookup
from recommender.serving.picks import Pick, picks_at
from recommender.serving.recommendations import NONE_SKIPPED, Options, note_shown, pick_source
from recommender.serving.viewer import Viewer, known_indices
from recommender.serving.wording import word_taste

MOST_SHELVES, SHELF_LENGTH = 6, 12
_POPULAR_SHELVES = 3


@dataclass(frozen=True)
class NamedShelf:
    title: str
    features: list[NamedFeature]  # Every film on the shelf has them all.
    liked_movies: list[Movie]  # Likes that the title rests on; none for a shelf of popular films.
    picks: list[Pick]


def note_shelved(viewer: Viewer, shelves: list[NamedShelf]) -> None:
    note_shown(viewer, [pick for shelf in shelves for pick in shelf.picks], on_shelves=True)


def member_shelves(
    viewer: Viewer,
    options: Options | None = None,
    *,
    count: int = MOST_SHELVES,
    length: int = SHELF_LENGTH,
    shown: Iterable[int] = (),
) -> list[NamedShelf]:
    """Give shelves by strength of taste, or of popular films for a viewer who likes nothing yet.

    `shown` has the ids of films already on the page. They, and films on an earlier shelf, come last.
    """
    options, on_page = options or Options(), set(shown)
    shelves = _personal_shelves(viewer, options, count, length, on_page) if viewer.is_personal else []
    if not any(shelf.features for shelf in shelves):
        n_popular = min(count - len(shelves), _POPULAR_SHELVES)
        shelves += _popular_shelves(viewer, options, n_popular, length, on_page) if n_popular else []
    return shelves


def _personal_shelves(
    viewer: Viewer, options: Options, count: int, length: int, shown: set[int]
) -> list[NamedShelf]:
    member, offered = viewer.member, viewer.offered(options.filters)
    new = np.flatnonzero(viewer.model.new_movies & offered)

    def find() -> tuple[FeedbackKind, list[Shelf]]:
        basis, taste = shelf_taste(member)
        return basis, find_shelves(taste, count, offered)

    basis, found = viewer.recall(("shelves", count, digest(np.packbits(offered))), find)
    likes = set(member.history.movie_indices[member.history.liked].tolist())
    cited = [[movie for movie in shelf.liked_movie_indices if movie in likes][:MOST_CITED] for shelf in found]
    liked = MovieLookup(viewer.model, cited=chain.from_iterable(cited))
    names = viewer.name_features(chain.from_iterable(shelf.features for shelf in found))
    plans = []  # Each shelf while it is still empty, and the films that may go on it
    for shelf, movies in zip(found, cited, strict=True):
        features = [names[feature] for feature in shelf.features]
        title = word_taste(features, basis)
        plans.append((NamedShelf(title, features, liked(movies), []), shelf.movie_indices))
    if len(new):
        plans.insert(1, (NamedShelf(gettext("New for you"), [], [], []), new))
    masks = []
    for _, movie_indices in plans[:count]:
        masks.append(allowed := np.zeros_like(offered))
        allowed[movie_indices] = offered[movie_indices]
    orders = viewer.rank_each(masks, 3 * length, options.algorithm, options.obscurity, SHELF_BATCH)
    rows = [_stock(viewer.model.movie_ids[best], length, shown).tolist() for best in orders]
    viewer.expect(shown)  # The page's top picks are among them.
    indices = known_indices(viewer.model, dict.fromkeys(chain.from_iterable(rows)))
    picks = {pick.movie.pk: pick for pick in picks_at(viewer, indices)}
    for (named, _), row in zip(plans, rows, strict=False):
        named.picks.extend(picks[pk] for pk in row if pk in picks)
    return [shelf for shelf, _ in plans if shelf.picks]


def _popular_shelves(
    viewer: Viewer, options: Options, count: int, length: int, shown: set[int]
) -> list[NamedShelf]:
    options = replace(options, algorithm=Algorithm.POPULAR)
    best = movies_in_order(pick_source(viewer, options).rank(NONE_SKIPPED, 2 * length).tolist())
    genres = Counter(genre for movie in best for genre in movie.genre_names if not options.filters.genres)
    names = [name for name, _ in genres.most_common(count)]
    shelves = []
    for name in names or [""]:
        feature = NamedFeature(FeatureKind.GENRE, name, name) if name else None
        filters = replace(options.filters, genres=(feature.key,)) if feature else options.filters
        source = pick_source(viewer, replace(options, filters=filters))
        ids = source.rank(NONE_SKIPPED, length + len(shown))
        if shown.issuperset(ids.tolist()):
            continue
        title = (
            gettext("Popular %(films)s") % {"films": feature.movies} if feature else gettext("Popular films")
        )
        picks = source.picks(_stock(ids, length, shown))
        shelves.append(NamedShelf(title, [feature] if feature else [], [], picks))
    return shelves


def _stock(movie_ids: np.ndarray, length: int, shown: set[int]) -> np.ndarray:
    """Fill a shelf, first with the films that haven't been shown, and note that these now have."""
    stock = movie_ids[np.argsort([pk in shown for pk in movie_ids.tolist()], kind="stable")[:length]]
    shown.update(stock.tolist())
    return stock
