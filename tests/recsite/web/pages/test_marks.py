import pytest

from catalog.models import Rating
from catalog.ratings.lists import read_marks
from catalog.ratings.writing import rate_movie, rate_roughly
from tests.factories import make_movie, rate
from tests.recsite.web.pages.reading import press, press_undo


@pytest.fixture
def movie(db):
    return make_movie("<i>{Heat}</i>")


def state(member, movie):
    marks = read_marks(member, [movie.pk])[movie.pk]
    rating = marks.rating and (marks.rating.stars, marks.rating.rated_at, marks.rating.rough)
    return rating, marks.on_watchlist, marks.hidden


def test_rating_is_confirmed_with_the_title_as_text(member_client, member, movie):
    response = press(member_client, movie, "3.5")
    assert member.ratings.get().stars == 3.5
    assert "You gave &lt;i&gt;{Heat}&lt;/i&gt; 3.5 stars." in response.text
    assert 'aria-label="3.5 stars" aria-pressed="true"' in response.text
    assert "changed" in response["HX-Trigger"]


@pytest.mark.parametrize("action", ["5", "unrate", "save", "seen", "not_interested"])
def test_undo_restores_everything_and_a_ratings_date(member_client, member, movie, action):
    rate(member, {movie: 2})
    before = state(member, movie)
    response = press(member_client, movie, action)
    assert state(member, movie) != before
    press_undo(member_client, response)
    assert state(member, movie) == before


@pytest.mark.parametrize("action", ["5", "unrate"])
def test_undo_keeps_where_a_rating_came_from(member_client, member, movie, action):
    rate_movie(user=member, movie=movie, stars=2, source=Rating.Source.IMPORT)
    press_undo(member_client, press(member_client, movie, action))
    assert member.ratings.values_list("stars", "source").get() == (2, Rating.Source.IMPORT)


def test_undo_brings_back_a_quick_answer(member_client, member, movie):
    rate_roughly(user=member, movie=movie, liked=True)
    press_undo(member_client, press(member_client, movie, "1"))
    assert member.ratings.get().verdict == "like"


def test_undo_leaves_a_later_rating_alone(member_client, member, movie):
    first = press(member_client, movie, "1")
    press(member_client, movie, "4")
    press_undo(member_client, first)
    assert member.ratings.get().stars == 4


def test_undo_is_refused_to_another_member(member_client, stranger, movie):
    response = press(member_client, movie, "save")
    member_client.force_login(stranger)
    assert press_undo(member_client, response).status_code == 400


def test_quick_answer_is_never_shown_as_stars(member_client, movie):
    press(member_client, movie, "like")
    page = member_client.get("/ratings/").text
    assert ">Liked<" in page
    assert 'stars" aria-pressed="true"' not in page


@pytest.mark.parametrize("action", ["", "0", "5.5", "3.3", "nan", "\0"])
@pytest.mark.parametrize("htmx", ["true", "false"])
def test_impossible_rating_is_explained(member_client, member, movie, action, htmx):
    response = press(member_client, movie, action, **{"HX-Request": htmx})
    assert response.status_code == 400
    assert "Choose 0.5 to 5 stars" in response.text
    assert not member.ratings.exists()


def test_plain_form_returns_only_to_this_site(member_client, movie):
    def landing(origin):
        return press(member_client, movie, "4", **{"HX-Request": "false", "Referer": origin}).url

    assert landing("http://testserver/browse/?q=heat") == "http://testserver/browse/?q=heat"
    assert landing("http://elsewhere.invalid/") == movie.get_absolute_url()
    assert "<i>" not in member_client.get("/hidden/").text


def test_not_seen_can_be_taken_back(member_client, movie):
    response = press(member_client, movie, "not_seen")
    assert member_client.get("/welcome/").context["run"].movies == []
    press_undo(member_client, response)
    assert member_client.get("/welcome/").context["run"].movies == [movie]
