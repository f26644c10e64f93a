import pytest

from catalog.ratings.lists import add_to_watchlist
from recommender.feedback import impressions
from recsite.web.templatetags.movies import share
from tests.factories import make_movie


@pytest.mark.parametrize(
    ("title", "sentence"),
    [("Mamma Mia!", "You liked Mamma Mia!<"), ("W.", "You liked W.<"), ("Heat", "You liked Heat.<")],
)
def test_a_toast_ends_once(member_client, title, sentence):
    path = f"/films/{make_movie(title, 2008).pk}/mark/"

    assert sentence in member_client.post(path, {"action": "like"}, headers={"HX-Request": "true"}).text


def test_only_the_watchlists_cards_give_the_runtime(member, member_client):
    add_to_watchlist(user=member, movie=make_movie("Heat", 1995, genres=["Crime"], runtime=170))

    assert "1995 · Crime" in member_client.get("/browse/").text
    assert "1995 · 2 h 50 min · Crime" in member_client.get("/watchlist/").text


def test_a_tiny_share_is_not_written_as_none():
    assert list(map(share, [0, 0.0004, 0.0006, 0.5])) == ["0%", "<0.1%", "0.1%", "50%"]


def test_a_shelved_film_is_counted_under_its_shelf(trained, fan, member_client, monkeypatch):
    monkeypatch.setattr(impressions, "_waiting", {})
    page = member_client.get("/for-you/").context["page"]

    kinds = {movie_id: kind for _, movie_id, kind, _ in impressions._waiting.values()}
    shelved = {pick.movie.pk: "shelf" for shelf in page.shelves for pick in shelf.picks}
    assert shelved
    assert kinds == shelved | {pick.movie.pk: pick.reason.kind for pick in page.picks}
