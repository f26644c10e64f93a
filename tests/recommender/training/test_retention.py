from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from recommender.models import ModelVersion
from recommender.training.registry.retention import KEPT_DAYS, versions_to_keep

NOW = datetime(2024, 3, 31, 23, 30, tzinfo=UTC)  # A Sunday


def made(hours_ago, hold="", **fields):
    at = NOW - timedelta(hours=hours_ago)
    served_at = None if hold else at
    return ModelVersion(pk=10_000 - hours_ago, created_at=at, went_live_at=served_at, hold=hold, **fields)


def ages(versions):
    return sorted(10_000 - version.pk for version in versions)


def test_hourly_versions_thin_out_to_recent_daily_and_weekly_ones():
    kept = []
    for hours_ago in range(60 * 24, -1, -1):
        for version in kept:
            version.is_live = False
        newest = made(hours_ago, is_live=True, size=1)
        kept = versions_to_keep([newest, *kept], newest.created_at, budget=100)
        kept.sort(key=lambda version: -version.pk)

    # The first of each of the last seven days, and of each week before them.
    assert ages(kept) == [0, 1, 2, 3, *range(23, 7 * 24, 24), 14 * 24 - 1, 21 * 24 - 1, 28 * 24 - 1]


def test_held_versions_do_not_push_out_the_one_to_fall_back_on():
    versions = [*(made(hours, "rollback") for hours in range(5)), made(5, is_live=True), made(6), made(7)]

    assert ages(versions_to_keep(versions, NOW, budget=0)) == [0, 1, 2, 5, 6, 7]


@given(
    st.dictionaries(
        st.integers(0, 1500), st.tuples(st.integers(1, 9), st.sampled_from(["", "worse"])), min_size=1
    ),
    st.integers(0, 40),
    st.data(),
)
def test_only_the_live_version_may_break_the_budget_or_the_age_limit(drawn, budget, data):
    versions = [made(hours, hold, size=size) for hours, (size, hold) in sorted(drawn.items())]
    live = data.draw(st.sampled_from(versions))
    live.is_live = True

    kept = versions_to_keep(versions, NOW, budget)

    assert live in kept
    assert sum(version.size for version in kept) <= max(budget, live.size)
    assert all(NOW - version.created_at < timedelta(days=KEPT_DAYS) for version in kept if version != live)


def test_held_versions_do_not_push_out_the_one_rolled_back_from():
    versions = [*(made(hours, "rollback") for hours in range(5)), made(5, "withdrawn"), made(6, is_live=True)]

    assert ages(versions_to_keep(versions, NOW, budget=0)) == [0, 1, 2, 5, 6]
