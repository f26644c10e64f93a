import pytest

from catalog.models import Person, Rating
from catalog.movies.merging import merge_movies
from catalog.ratings.lists import add_to_watchlist, read_marks
from catalog.ratings.writing import rate_movie, rate_roughly
from recommender.feedback.corrections import correct_taste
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
    assert "Nothing was undone" in press_undo(member_client, first).text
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


def test_a_star_pressed_twice_is_one_rating_and_one_undo(member_client, member, movie):
    rate(member, {movie: 2})
    before = state(member, movie)
    press(member_client, movie, "4")
    once = state(member, movie)

    again = press(member_client, movie, "4")

    assert state(member, movie) == once
    assert "Undone." in press_undo(member_client, again).text
    assert "already undone" in press_undo(member_client, again).text
    assert state(member, movie) == before


def test_pressing_the_chosen_star_keeps_its_date_and_has_nothing_to_undo(member_client, member, movie):
    rate(member, {movie: 2})
    before = state(member, movie)
    assert "Undo" not in press(member_client, movie, "2").text
    assert "they stay" in press(member_client, movie, "like").text
    assert state(member, movie) == before


def test_undo_puts_a_film_back_in_its_place_on_the_watchlist(member_client, member, movie):
    added_at = add_to_watchlist(user=member, movie=movie).after.at
    press_undo(member_client, press(member_client, movie, "unsave"))
    assert member.watchlist.get().added_at == added_at


@pytest.mark.parametrize("where", ["toast", "list"])
def test_undoing_never_brings_back_an_earlier_mute(member_client, member, where):
    make_movie(genres=["Horror"])
    correct_taste(user=member, kind="genre", key="Horror", effect="mute")
    form = {"feature": "genre:Horror", "effect": "never"}
    response = member_client.post("/taste/corrections/", form, headers={"HX-Request": "true"})

    if where == "toast":
        press_undo(member_client, response)
    else:
        address = f"/taste/corrections/{member.taste_rules.get().pk}/undo/"
        assert [member_client.post(address).status_code for _ in range(2)] == [302, 404]

    assert member.taste_rules.get().effect == "mute"


def test_a_never_rule_shows_on_its_films_and_its_person(member_client, member):
    movie, other = make_movie(cast=["Al Pacino"]), make_movie(directors=["Al Pacino"])
    person = Person.objects.get()
    correct_taste(user=member, kind="actor", key=str(person.pk), effect="never")
    rule = "by your rule “Never films with Al Pacino”"

    assert rule in member_client.get(movie.get_absolute_url()).text
    assert rule not in member_client.get(other.get_absolute_url()).text
    page = member_client.get(person.get_absolute_url())
    assert rule in page.text
    assert ("they act in" in page.text, "they directed" in page.text) == (False, True)
    assert {card.movie: card.is_banned for card in page.context["cards"]} == {movie: True, other: False}


def test_a_rated_film_on_the_watchlist_has_no_chance_or_reason(member_client, fan, trained):
    for movie in (trained.reynolds[0], trained.reynolds[4]):
        add_to_watchlist(user=fan, movie=movie)
    unrated, rated = member_client.get("/watchlist/").context["cards"]
    assert unrated.like_probability
    assert (rated.like_probability, rated.note[:6]) == (None, "Rated ")


def test_a_merged_films_address_buttons_and_undo_lead_to_the_kept_one(member_client, member, movie):
    middle, kept = make_movie(), make_movie()
    first = press(member_client, movie, "save")
    merge_movies(keep=middle, duplicates=[movie])
    merge_movies(keep=kept, duplicates=[middle])

    assert member_client.get(movie.get_absolute_url()).url == kept.get_absolute_url()
    press(member_client, movie, "4")
    press_undo(member_client, first)
    assert (member.ratings.get().movie, member.watchlist.count()) == (kept, 0)
