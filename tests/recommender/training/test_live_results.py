from datetime import UTC, datetime, timedelta

from catalog.models import HiddenMovie, Rating, WatchlistEntry
from recommender.feedback import impressions
from recommender.models import Impression
from recommender.training.live_results import live_results
from tests.factories import make_movie

WEDNESDAY = datetime(2024, 3, 6, 12, tzinfo=UTC)


def test_only_what_follows_a_showing_in_the_same_week_counts(member, stranger):
    movies = [make_movie() for _ in range(8)]
    liked, disliked, liked_before, liked_next_week, saved, dismissed, seen, _ = movies
    later, next_week = WEDNESDAY + timedelta(hours=1), WEDNESDAY + timedelta(days=6)
    impressions.store_impressions(
        [(member.pk, movie.pk, "actor", WEDNESDAY.timestamp()) for movie in movies]
        + [(member.pk, liked.pk, "movies", later.timestamp())]
        + [(member.pk, liked_next_week.pk, "popular", next_week.timestamp())]
    )
    for user, movie, stars, at in [
        (member, liked, 3.5, later),
        (member, disliked, 3, later),
        (member, liked_before, 5, WEDNESDAY - timedelta(hours=1)),
        (member, liked_next_week, 5, next_week),
        (stranger, seen, 5, later),
    ]:
        Rating.objects.create(user=user, movie=movie, stars=stars, rated_at=at)
    WatchlistEntry.objects.create(user=member, movie=saved, added_at=later)
    HiddenMovie.objects.create(user=member, movie=dismissed, reason="not_interested", hidden_at=later)
    HiddenMovie.objects.create(user=member, movie=seen, reason="seen", hidden_at=later)

    assert live_results() == [
        {"week": "2024-03-04", "reason": "actor", "shown": 8, "liked": 1, "saved": 1, "dismissed": 1},
        {"week": "2024-03-11", "reason": "popular", "shown": 1, "liked": 1, "saved": 0, "dismissed": 0},
    ]


def test_showing_picks_costs_no_query_and_a_worker_stores_those_that_still_exist(
    member, monkeypatch, django_assert_num_queries
):
    kept, deleted = make_movie(), make_movie()
    monkeypatch.setattr(impressions, "_waiting", {})
    monkeypatch.setattr(impressions, "queue_task", lambda name, rows: impressions.store_impressions(rows))

    with django_assert_num_queries(0):
        impressions.record_shown(member, [(kept.pk, "actor"), (deleted.pk, "actor")])
        impressions.record_shown(member, [(kept.pk, "popular")])
    deleted.delete()
    impressions.send_shown()

    assert list(Impression.objects.values_list("movie", "reason_kind")) == [(kept.pk, "actor")]
