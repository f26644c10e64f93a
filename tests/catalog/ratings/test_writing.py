from datetime import UTC, datetime, timedelta

import pytest
from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from catalog.models import STAR_VALUES, Rating
from catalog.ratings.statistics import count_ratings, discount_ratings, update_sort_keys
from catalog.ratings.writing import (
    RatingValue,
    apply_ratings,
    rate_movie,
    rate_roughly,
    revert_ratings,
    unrate_movie,
)
from tests.factories import make_movie, make_user

MAY, JUNE = datetime(2020, 5, 1, tzinfo=UTC), datetime(2020, 6, 1, 12, 0, 0, 1, tzinfo=UTC)


@pytest.fixture
def movie(db):
    return make_movie()


def store(user, movie, stars, when):
    return apply_ratings(user=user, ratings=[(movie.pk, RatingValue(stars, when, Rating.Source.IMPORT))])


@pytest.mark.parametrize("stars", [0, 0.25, 5.5, -1, float("nan")])
def test_only_half_stars_are_accepted(member, movie, stars):
    with pytest.raises(ValidationError, match="half steps"):
        rate_movie(user=member, movie=movie, stars=stars)


def test_the_database_refuses_other_stars(member, movie):
    with pytest.raises(IntegrityError):
        Rating.objects.create(user=member, movie=movie, stars=3.3)


@pytest.mark.parametrize(
    ("first", "second", "winner"),
    [(MAY, JUNE, 2), (JUNE, MAY, 1), (MAY, None, 1), (None, MAY, 2), (None, None, 2)],
)
def test_the_later_rating_wins_and_an_undated_one_never_replaces_a_dated(
    member, movie, first, second, winner
):
    store(member, movie, 1, first)
    store(member, movie, 2, second)

    assert member.ratings.values_list("stars", "rated_at").get() == (winner, [first, second][winner - 1])


def test_a_future_time_counts_as_now(member, movie):
    store(member, movie, 1, timezone.now() + timedelta(days=9))
    rate_movie(user=member, movie=movie, stars=5)

    assert member.ratings.get().stars == 5


def test_a_quick_answer_gives_way_to_any_real_rating(member, movie):
    rate_roughly(user=member, movie=movie, liked=True)
    assert (member.ratings.get().shown_stars, member.ratings.get().verdict) == (None, "like")

    store(member, movie, 1.5, None)
    rate_roughly(user=member, movie=movie, liked=True)

    assert (member.ratings.get().shown_stars, member.ratings.get().verdict) == (1.5, None)


def test_reverting_restores_what_was_replaced_and_keeps_later_edits(member):
    replaced, added, edited = make_movie(), make_movie(), make_movie()
    store(member, replaced, 1, MAY)
    changes = [change for movie in (replaced, added, edited) for change in store(member, movie, 4, JUNE)]
    rate_movie(user=member, movie=edited, stars=2)

    revert_ratings(user=member, changes=changes)

    assert dict(member.ratings.values_list("movie", "stars")) == {replaced.pk: 1, edited.pk: 2}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(st.lists(st.tuples(st.booleans(), st.sampled_from([*STAR_VALUES, "like", "remove"])), max_size=8))
def test_the_spread_always_matches_the_real_ratings(member, stranger, movie, actions):
    for by_member, action in actions:
        user = member if by_member else stranger
        if action == "like":
            rate_roughly(user=user, movie=movie, liked=True)
        elif action == "remove":
            unrate_movie(user=user, movie=movie)
        else:
            rate_movie(user=user, movie=movie, stars=action)

    movie.refresh_from_db()
    stars = list(movie.ratings.filter(rough=False).values_list("stars", flat=True))
    assert (movie.spread or [0] * 10) == [stars.count(value) for value in STAR_VALUES]


def test_nothing_is_told_of_a_film_with_fewer_than_five_raters(movie):
    def told():
        update_sort_keys()
        movie.refresh_from_db()
        return movie.rating_count, movie.average_stars, movie.popularity

    for stars in (1, 2, 3, 4, 5):
        assert told() == (None, None, 0)
        rate_movie(user=(last := make_user()), movie=movie, stars=stars)
    assert told() == (5, 3, 5)

    discount_ratings(last.ratings.all())
    assert told() == (None, None, 0)
    count_ratings(last.ratings.all())
    assert told() == (5, 3, 5)
