import re

import pytest
from django.test import Client
from django.utils.html import escape

from recommender.engine.settings import Algorithm
from recsite.accounts.devices.tokens import create_token
from recsite.web.pages import picks
from recsite.web.templatetags.movies import chance
from tests.recsite.web.pages.reading import next_page, press, shown


def test_popular_fallback_says_so_without_a_model(member_client, fan):
    response = member_client.get("/for-you/")
    assert "popular films, as the site hasn’t yet learned" in response.text
    assert len(shown(response)) == picks.TOP_PICKS


def test_popular_fallback_says_so_without_ratings(member_client, trained):
    assert "popular films, as you haven’t rated anything" in member_client.get("/for-you/").text


def test_sample_member_is_labelled(member_client, member):
    assert "Sample member" not in member_client.get("/for-you/").text
    member.is_sample = True
    member.save()
    assert "Sample member" in member_client.get("/for-you/").text


def test_controls_narrow_picks_and_shelves_under_every_algorithm(member_client, fan, trained):
    query = "genre=action&genre=horror&without=horror&year_from=1990&year_to=2010&runtime=-120&obscurity=0.5"
    for algorithm in Algorithm:
        response = member_client.get(f"/for-you/?{query}&language=English&algorithm={algorithm}")
        assert set(shown(response)) == set(trained.action[2:7])
        shelved = {card.movie for _, cards in response.context["shelves"] for card in cards}
        assert shelved <= set(trained.action[2:7])


def test_paging_neither_repeats_nor_skips_while_the_member_rates(member_client, fan, trained, monkeypatch):
    monkeypatch.setattr(picks, "LATER_PICKS", 7)
    response = member_client.get("/for-you/")
    shelved = {card.movie for _, cards in response.context["shelves"] for card in cards}
    seen = list(shelved - set(shown(response)))
    while response:
        seen += shown(response)
        press(member_client, seen[-1], "1")
        response = next_page(member_client, response)
    left = [*trained.reynolds[3:], trained.proposal, *trained.action, *trained.romance[2:], *trained.horror]
    assert sorted(movie.pk for movie in seen) == sorted(movie.pk for movie in left)


def test_why_draws_the_counts_and_then_areas_that_give_each_new_chance(member_client, fan, trained):
    context = member_client.get(f"/films/{trained.reynolds[3].pk}/why/").context
    drawn = [one for one in context["steps"] if one.squares]

    assert {"Action", "Ryan Reynolds"} <= {one.step.label for one in drawn}
    for step, _, squares in drawn:
        bare, used = ({name: float(length) for name, length in square.lengths.items()} for square in squares)
        left, right = used["middle"] * used["left"], used["rest"] * used["right"]
        assert bare["left"] == pytest.approx(
            100 * squares[0].zoom * step.evidence.likes_with / step.evidence.likes, abs=0.01
        )
        assert left / (left + right) == pytest.approx(step.after, abs=0.002)
        assert min(used["left_top"], used["right_top"]) >= 0
    assert context["steps"][-1].step.after == pytest.approx(context["pick"].like_probability)


def test_why_works_an_example_bare_and_then_smoothed(member_client, fan, trained):
    example = member_client.get(f"/films/{trained.reynolds[3].pk}/why/").text.partition('id="example"')[2]
    assert re.findall(r"(\d+)% → (\d+)%", example) == [("50", "75"), ("75", "92"), ("50", "67"), ("67", "83")]


def test_why_says_when_the_film_is_its_own_evidence(member_client, fan, trained):
    for movie, rated in ((trained.reynolds[0], True), (trained.reynolds[3], False)):
        assert ("already rated" in member_client.get(f"/films/{movie.pk}/why/").text) == rated


def test_for_you_shows_the_apis_list_with_each_reason_and_chance(member_client, fan, trained):
    headers = {"Authorization": f"Bearer {create_token(user=fan)[1]}"}
    listed = Client().get("/api/v1/recommendations/", headers=headers).json()["results"][: picks.TOP_PICKS]
    items = member_client.get("/for-you/").text.split('<li class="card"')[1 : 1 + picks.TOP_PICKS]
    for item, pick in zip(items, listed, strict=True):
        assert f'data-item="{pick["movie"]["id"]}"' in item
        assert escape(pick["reason"]["text"]) in item
        assert f"<b>{chance(pick['like_probability'])}</b>" in item
