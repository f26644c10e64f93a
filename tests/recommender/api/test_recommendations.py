import pytest

from recommender.engine.settings import Algorithm
from recommender.serving.recommendations import top_picks
from recommender.serving.viewer import Viewer
from tests.api_client import ApiClient, problem
from tests.factories import make_movie


def ids(picks):
    return [pick["movie"]["id"] for pick in picks]


def recommended(api, **query):
    return api.read("recommendations/", limit=100, **query)["results"]


def test_picks_are_the_sites_own_with_structured_reasons(api, fan, site):
    page = api.read("recommendations/", limit=10)

    expected = top_picks(Viewer(fan), limit=10)
    assert page["personal"]
    assert [(pick["movie"]["id"], pick["reason"]["text"]) for pick in page["results"]] == [
        (pick.movie.pk, pick.reason.text) for pick in expected
    ]
    reason = api.read(f"movies/{site.reynolds[3].pk}/explanation/")["reason"]
    assert (reason["kind"], reason["text"]) == ("pair", "Because you liked action with Ryan Reynolds")
    assert [feature["name"] for feature in reason["features"]] == ["Action", "Ryan Reynolds"]
    assert set() < {movie["id"] for movie in reason["movies"]} <= {movie.pk for movie in site.reynolds[:3]}


def test_a_pick_is_the_same_card_as_in_the_catalogue_and_follows_others_ratings(api, stranger):
    def first_card():
        card = recommended(api)[0]["movie"]
        assert card.items() <= api.read(f"movies/{card['id']}/").items()
        return card

    before = first_card()
    ApiClient(stranger).put(f"ratings/{before['id']}/", {"stars": 0.5})

    assert first_card()["rating_count"] == before["rating_count"] + 1


def test_without_a_model_picks_are_popular_films_and_say_so(fan, site):
    api = ApiClient(fan)

    page = api.read("recommendations/", limit=3)

    assert not page["personal"]
    assert [(pick["reason"]["kind"], pick["reason"]["movies"]) for pick in page["results"]] == [
        ("popular", [])
    ] * 3
    assert api.read("shelves/")["results"][0]["title"].startswith("Popular")
    assert api.read(f"movies/{site.proposal.pk}/explanation/")["like_probability"] == 0.5


def test_filters_the_dial_and_every_algorithm_apply(api, site):
    assert set(ids(recommended(api, genre="horror"))) == {movie.pk for movie in site.horror}
    assert {pick["movie"]["language"] for pick in recommended(api, language="French")} == {"French"}
    assert ids(recommended(api, obscurity=1)) != ids(recommended(api, obscurity=-1))
    assert len({tuple(ids(recommended(api, algorithm=name))) for name in Algorithm}) > 2
    for bad in ({"obscurity": "nan"}, {"algorithm": "magic"}, {"cursor": "page-two"}):
        assert list(problem(api.get("recommendations/", bad), 400)["fields"]) == list(bad)


def test_paging_repeats_and_skips_nothing_while_the_member_rates(api):
    expected, seen = ids(recommended(api)), []
    hidden = expected.pop()

    for page in api.pages("recommendations/", limit=7):
        seen += ids(page)
        api.put(f"ratings/{seen[-1]}/", {"stars": 0.5})
        api.put(f"hidden/{hidden}/")

    assert seen == expected


def test_shelves_hold_picks_that_fit_their_title_and_can_be_paged(api, site):
    shelves = api.read("shelves/")["results"]

    shelf = next(one for one in shelves if one["title"] == "Because you liked action with Ryan Reynolds")
    assert set(ids(shelf["results"])) == {movie.pk for movie in site.reynolds[3:]}
    assert shelf["results"][0].keys() == recommended(api)[0].keys()
    assert len(shelves) > 1
    assert [one for [one] in api.pages("shelves/", limit=1)] == shelves


def test_an_explanation_is_bayes_rule_ending_at_the_chance_shown_everywhere(api):
    pick = recommended(api)[0]
    path = f"movies/{pick['movie']['id']}/"

    explanation = api.read(path + "explanation/")

    steps = explanation["steps"]
    assert (steps[0]["kind"], steps[1]["kind"], steps[-1]["kind"]) == (
        "prior",
        "reception",
        "everything_else",
    )
    for step in steps:
        liked, disliked = step["before"] * step["if_liked"], (1 - step["before"]) * step["if_disliked"]
        assert step["after"] == pytest.approx(liked / (liked + disliked))
    chances = (
        steps[-1]["after"],
        explanation["like_probability"],
        api.read(path)["prediction"]["like_probability"],
    )
    assert chances == pytest.approx([pick["like_probability"]] * 3, abs=1e-5)


def test_similar_films_say_what_they_share(api, site):
    path = f"movies/{site.reynolds[0].pk}/similar/"

    similar = ApiClient().read(path, limit=100)["results"]

    assert "Ryan Reynolds" in [feature["name"] for feature in similar[0]["shared"]]
    assert [one for page in ApiClient().pages(path, limit=4) for one in page] == similar


def test_the_watchlist_is_sorted_by_best_for_me_and_kept_out_of_the_picks(api, site):
    good, bad = site.reynolds[3].pk, site.romance[5].pk

    assert [api.put(f"watchlist/{pk}/").status_code for pk in (good, bad, bad)] == [204] * 3

    assert ids(api.read("watchlist/")["results"]) == [bad, good]
    assert ids(api.read("watchlist/", sort="best")["results"]) == [good, bad]
    assert good not in ids(recommended(api))
    assert [api.delete(f"watchlist/{good}/").status_code for _ in range(2)] == [204, 204]
    assert good in ids(recommended(api))


def test_the_watchlist_predicts_nothing_for_a_rated_film(member):
    api, movie = ApiClient(member), make_movie()
    api.send("PUT", f"ratings/{movie.pk}/", {"stars": 2})
    api.put(f"watchlist/{movie.pk}/")
    [pick] = api.read("watchlist/")["results"]
    assert (pick["like_probability"], pick["stars"], pick["reason"]["kind"]) == (0, 2, "rated")


def test_onboarding_asks_each_film_once_and_ends_in_personal_picks(member, trained):
    api, asked = ApiClient(member), []

    while not (run := api.read("onboarding/", limit=1))["done"]:
        [movie] = run["movies"]
        answer = "like" if "Action" in movie["genres"] else "dislike"
        api.put(f"onboarding/{movie['id']}/", {"answer": answer if asked else "not_seen"})
        asked.append(movie["id"])

    assert len(set(asked)) == len(asked) == run["goal"] + 1
    assert recommended(api)[0]["movie"]["genres"] == ["Action"]


def test_a_correction_of_taste_applies_at_once_and_can_be_undone(api):
    def genres():
        return {genre for pick in recommended(api) for genre in pick["movie"]["genres"]}

    favoured = {one["feature"]["name"]: one for one in api.read("taste/")["favoured"]}
    assert (favoured["Ryan Reynolds"]["likes_with"], len(favoured["Ryan Reynolds"]["liked_movies"])) == (3, 3)

    rule = {"kind": "genre", "key": "horror", "effect": "never"}
    first, again = (api.post("taste/corrections/", rule).json() for _ in range(2))
    assert api.read("taste/")["corrections"] == [first] == [again]
    assert "Horror" not in genres()

    assert [api.delete(f"taste/corrections/{first['id']}/").status_code for _ in range(2)] == [204, 204]
    assert "Horror" in genres()
    assert list(problem(api.post("taste/corrections/", rule | {"key": "Opera"}), 400)["fields"]) == ["key"]
