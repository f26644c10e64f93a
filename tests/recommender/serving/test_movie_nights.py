from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from recommender.engine.group import rank_for_group
from recommender.feedback.corrections import correct_taste
from recommender.feedback.movie_nights import (
    MOST_GUESTS,
    invited_night,
    join_night,
    leave_night,
    renew_invitation,
    start_night,
)
from recommender.models import MovieNight
from recommender.serving import group_picks
from recommender.serving.group_picks import night_picks
from tests.factories import make_user, rate


@pytest.fixture
def night(member, stranger):
    night = start_night(user=member, name="Friday")
    join_night(user=stranger, night=invited_night(night.invitation))
    return night


def test_picks_are_unseen_by_all_and_likely_to_please_each(trained, fan, stranger, night):
    rate(stranger, dict.fromkeys(trained.action[:4], 5) | {trained.romance[5]: 1})

    picks = night_picks(night, limit=50).picks

    assert len(picks) >= 5
    assert not {pick.movie for pick in picks} & {*trained.action[:4], *trained.reynolds[:3], *trained.romance}
    assert all(
        list(pick.like_probabilities) == ["maya", "sam"] and min(pick.like_probabilities.values()) >= 0.5
        for pick in picks
    )


@pytest.mark.parametrize("state", ["site", "trained"])
def test_one_guests_never_holds_for_the_group(request, state, fan, stranger, night):
    request.getfixturevalue(state)
    assert any("Action" in pick.movie.genre_names for pick in night_picks(night, limit=50).picks)

    correct_taste(user=stranger, kind="genre", key="Action", effect="never")

    assert not any("Action" in pick.movie.genre_names for pick in night_picks(night, limit=50).picks)


def test_an_invitation_ends_when_it_expires_or_is_renewed(night):
    old = night.invitation
    renew_invitation(night=night)
    assert (invited_night(old), invited_night(night.invitation)) == (None, night)

    MovieNight.objects.update(invitation_expires_at=timezone.now() - timedelta(seconds=1))
    assert invited_night(night.invitation) is None


def test_a_night_ends_with_its_last_guest(night, member, stranger):
    leave_night(user=member, night=night)
    assert list(night.guests.all()) == [stranger]

    leave_night(user=stranger, night=night)
    assert not MovieNight.objects.exists()


def test_starting_twice_makes_one_night(member):
    assert start_night(user=member) == start_night(user=member)


def test_a_full_night_takes_nobody_new(night, member):
    night.guests.add(*(make_user() for _ in range(MOST_GUESTS - 2)))
    join_night(user=member, night=night)

    with pytest.raises(ValidationError, match="full"):
        join_night(user=make_user(), night=night)


def test_a_later_page_drops_what_a_new_guest_would_dislike(trained, fan, stranger):
    night = start_night(user=fan)
    cursor = night_picks(night, limit=1).next_cursor
    rate(stranger, dict.fromkeys(trained.action[:8], 0.5) | dict.fromkeys(trained.romance[:8], 5))
    join_night(user=stranger, night=night)

    later = night_picks(night, limit=50, cursor=cursor).picks

    assert [pick for pick in later if min(pick.like_probabilities.values()) < 0.5] == []


def test_the_list_goes_on_past_the_guests_own_favourites(trained, fan, stranger, night, monkeypatch):
    rate(stranger, dict.fromkeys(trained.action[:4], 5) | {trained.romance[5]: 1})
    suitable = {pick.movie for pick in night_picks(night, limit=50).picks}
    cuts = iter([2])

    def rank_few_at_first(members, allowed, count):
        return rank_for_group(members, allowed, next(cuts, count))

    monkeypatch.setattr(group_picks, "rank_for_group", rank_few_at_first)

    assert {pick.movie for pick in night_picks(night, limit=50).picks} == suitable
