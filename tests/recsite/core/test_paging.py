import numpy as np
import pytest
from django.core.cache import cache
from django.core.exceptions import ValidationError
from hypothesis import given
from hypothesis import strategies as st

from catalog.ratings.writing import rate_movie
from catalog.search.own_ratings import ratings_page
from recsite.core.paging import turn_page
from tests.factories import make_movie, rate


def page(order, cursor, limit, owner="maya"):
    return turn_page(
        owner=owner,
        cursor=cursor or "",
        limit=limit,
        rank=lambda skipped, count: order[~np.isin(order, skipped)][:count],
        check=lambda ids: np.isin(ids, order),
    )


@given(size=st.integers(0, 400), limit=st.integers(10, 100), seed=st.integers(0, 99))
def test_paging_never_repeats_or_skips_while_the_order_changes(size, limit, seed):
    rng, order, shown, cursor = np.random.default_rng(seed), np.arange(size), [], ""
    while cursor is not None:
        ids, cursor = page(order, cursor, limit)
        assert np.isin(ids, order).all()
        assert len(ids) == limit or cursor is None
        shown += ids.tolist()
        order = rng.permutation(order)[3:]

    assert len(shown) == len(set(shown))
    assert set(order.tolist()) <= set(shown)


def test_an_expired_cursor_carries_on_only_where_nothing_would_be_repeated_or_skipped():
    _, cursor = page(np.arange(50), "", 20)
    cache.clear()

    assert page(np.arange(50), cursor, 20)[0].tolist() == list(range(20, 40))
    cache.clear()
    for changed in (np.arange(1, 50), np.arange(50)[::-1], np.arange(5)):
        with pytest.raises(ValidationError, match="has changed"):
            page(changed, cursor, 20)


def test_another_members_cursor_tells_nothing_of_their_order():
    _, cursor = page(np.arange(50)[::-1], "", 20)

    with pytest.raises(ValidationError, match="has changed"):
        page(np.arange(50), cursor, 20, owner="sam")


def test_a_made_up_cursor_is_refused():
    with pytest.raises(ValidationError, match="first page"):
        page(np.arange(5), "../../x", 2)


def test_rating_again_does_not_reorder_later_pages_of_ratings(member):
    movies = [make_movie() for _ in range(4)]
    rate(member, dict.fromkeys(movies, 3))
    _, cursor = ratings_page(member, limit=2)
    rate_movie(user=member, movie=movies[0], stars=5)

    rest, end = ratings_page(member, limit=2, cursor=cursor)

    assert ([(rating.movie, rating.stars) for rating in rest], end) == (
        [(movies[1], 3), (movies[0], 5)],
        None,
    )
