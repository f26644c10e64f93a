from datetime import UTC, datetime

import numpy as np
import pytest

from catalog.models import Rating, Tag
from catalog.ratings.writing import RatingValue, apply_ratings
from recommender.arrays import read_member_ratings, read_movie_features, read_snapshot
from tests.factories import make_movie, make_user, rate


def test_the_arrays_hold_what_the_database_does_but_for_suspended_accounts(member, stranger):
    first, second = make_movie(cast=["Ana Ode"], genres=["Drama"]), make_movie(year=None)
    suspended = make_user(is_active=False)
    rate(stranger, {second: 4.5})
    rate(suspended, {first: 1})
    apply_ratings(user=stranger, ratings=[(first.pk, RatingValue(2, None, Rating.Source.IMPORT))])
    for user, text in ((stranger, "slow"), (suspended, "spam"), (None, "ana ode")):
        Tag.objects.create(movie=first, user=user, text=text)

    snapshot = read_snapshot()

    ratings = snapshot.training_data.ratings
    order = np.argsort(ratings.movie_indices)
    assert (snapshot.user_ids.tolist(), ratings.member_indices.tolist()) == ([stranger.pk], [0, 0])
    assert ratings.stars[order].tolist() == [2, 4.5]
    np.testing.assert_equal(ratings.times[order], [np.nan, second.ratings.get().rated_at.timestamp()])
    np.testing.assert_equal(snapshot.training_data.movies.years, [2000, np.nan])
    assert snapshot.training_data.tags.texts.tolist() == ["slow"]


@pytest.mark.parametrize("a_query", [1, 2, 3])
def test_ratings_read_in_several_queries_are_each_read_once(member, monkeypatch, a_query):
    rate(member, {make_movie(): stars for stars in (1, 2, 3, 4, 5)})
    Rating.objects.filter(stars=3).delete()
    first = Rating.objects.earliest("id").pk
    monkeypatch.setattr("recommender.arrays._RATINGS_A_QUERY", first + a_query)

    assert sorted(read_snapshot().training_data.ratings.stars) == [1, 2, 4, 5]


def test_films_changed_since_a_snapshot_are_read_alone(db):
    make_movie()
    snapshot = read_snapshot()
    new = make_movie(directors=["Ana Ode"])

    news = read_movie_features(snapshot.catalogue_changed_at)

    assert (news.ids.tolist(), news.directors) == ([new.pk], [[new.credits.get().person_id]])


def test_a_members_ratings_are_read_exactly_and_in_order_of_film(member, stranger):
    ids, stars = [make_movie().pk for _ in range(3)], [0.5, 5, 3.5]
    times = [datetime(1965, 1, 1, tzinfo=UTC), None, datetime(2020, 1, 1, 0, 0, 0, 1, tzinfo=UTC)]
    for pk, given, at in reversed(list(zip(ids, stars, times, strict=True))):
        apply_ratings(user=member, ratings=[(pk, RatingValue(given, at, Rating.Source.IMPORT))])

    stored = read_member_ratings(member.pk)

    assert (stored.movie_ids.tolist(), stored.stars.tolist()) == (ids, stars)
    np.testing.assert_equal(stored.times, [at.timestamp() if at else np.nan for at in times])
    assert [len(read_member_ratings(pk).stars) for pk in (stranger.pk, None)] == [0, 0]
