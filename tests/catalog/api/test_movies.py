import pytest

from catalog.models import Movie, Person
from catalog.ratings.lists import add_to_watchlist, hide_movie
from tests.api_client import ApiClient, problem
from tests.factories import make_movie, make_rater, rate

pytestmark = pytest.mark.django_db


@pytest.fixture
def matrix():
    return make_movie(
        "The Matrix",
        1999,
        genres=["Sci-Fi", "Action"],
        cast=["Keanu Reeves", "Carrie-Anne Moss"],
        directors=["Lana Wachowski"],
        ids={"imdb": "tt0133093", "tmdb": "603"},
        runtime=136,
        language="English",
    )


def titles(**query):
    return [movie["title"] for movie in ApiClient().read("movies/", **query)["results"]]


def test_a_film_has_the_fixed_names(matrix):
    [card] = ApiClient().read("movies/", imdb_id="tt0133093")["results"]
    detail = ApiClient().read(f"movies/{matrix.pk}/")

    fixed = {"id": matrix.pk, "title": "The Matrix", "year": 1999, "imdb_id": "tt0133093"}
    assert card.items() >= (fixed | {"genres": ["Action", "Sci-Fi"], "mine": None}).items()
    assert detail.items() >= (card | {"tmdb_id": "603", "prediction": None}).items()
    assert [person["name"] for person in detail["cast"]] == ["Keanu Reeves", "Carrie-Anne Moss"]
    assert detail["directors"] == [
        {"id": Person.objects.get(name="Lana Wachowski").pk, "name": "Lana Wachowski"}
    ]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"search": "matirx"}, ["The Matrix"]),
        ({"search": "amelie", "genre": ""}, ["Amélie"]),
        ({"imdb_id": "tt0000001"}, []),
        ({"genre": ["sci-fi", "Romance"], "sort": "year"}, ["The Matrix", "Amélie"]),
        ({"without_genre": "action", "sort": "-year"}, ["Amélie", "Undated"]),
        ({"decade": 1990}, ["The Matrix"]),
        ({"year_from": 2000}, ["Amélie"]),
        ({"runtime_to": 130}, ["Amélie"]),
        ({"language": "french"}, ["Amélie"]),
    ],
)
def test_searching_filtering_and_sorting(matrix, query, expected):
    make_movie("Amélie", 2001, genres=["Romance"], runtime=122, language="French")
    make_movie("Undated", None)

    assert titles(**query) == expected


def test_a_bad_parameter_is_named():
    response = ApiClient().get("movies/", {"decade": "nineties", "sort": "best", "limit": 0, "year_to": ""})

    assert set(problem(response, 400)["fields"]) == {"decade", "sort", "limit", "year_to"}


def test_pages_hold_at_most_100_films_and_next_keeps_the_filters():
    Movie.objects.bulk_create(Movie(title=f"Film {n}", year=1990 + n % 2 * 10) for n in range(250))

    pages = list(ApiClient().pages("movies/", decade=1990, limit=1000))

    assert [len(page) for page in pages] == [100, 25]
    assert len({movie["id"] for page in pages for movie in page if movie["year"] == 1990}) == 125
    assert ApiClient().read("movies/")["next"] == "http://testserver/api/v1/movies/?cursor=20"


def test_average_count_and_spread_appear_with_the_fifth_rater(matrix):
    def shown():
        detail = ApiClient().read(f"movies/{matrix.pk}/")
        return detail["average_stars"], detail["rating_count"], detail["spread"]

    for _ in range(4):
        rate(make_rater(), {matrix: 5})
    assert shown() == (None, None, None)

    rate(make_rater(), {matrix: 0.5})
    assert shown() == (4.1, 5, [1, 0, 0, 0, 0, 0, 0, 0, 0, 4])


def test_a_card_carries_the_members_own_marks(matrix, member, stranger):
    rate(member, {matrix: 4.5})
    add_to_watchlist(user=member, movie=matrix)
    hide_movie(user=stranger, movie=matrix, reason="seen")

    mine = [ApiClient(user).read("movies/")["results"][0]["mine"] for user in (member, stranger)]

    assert mine == [
        {"stars": 4.5, "verdict": None, "on_watchlist": True, "hidden": None},
        {"stars": None, "verdict": None, "on_watchlist": False, "hidden": "seen"},
    ]


def test_a_cover_loads_for_anyone_and_on_a_private_site_with_a_token(matrix, member, settings):
    url = ApiClient().read("movies/")["results"][0]["cover_url"]
    cover = ApiClient().get(url, headers={"Accept": "image/*"})
    assert (cover["Content-Type"], "immutable" in cover["Cache-Control"]) == ("image/svg+xml", True)

    settings.REQUIRE_SIGN_IN = True
    problem(ApiClient().get(url), 401)
    assert ApiClient(member).get(url).content == cover.content


def test_people_are_listed_searched_and_lead_to_their_films(matrix):
    make_movie("Man of Tai Chi", directors=["Keanu Reeves"])
    api = ApiClient()

    [keanu] = api.read("people/", search="keanu reves")["results"]

    assert api.read(f"people/{keanu['id']}/") == keanu | {"films_as_actor": 1, "films_as_director": 1}
    assert titles(person=keanu["id"], role="director") == ["Man of Tai Chi"]
    assert [len(page) for page in api.pages("people/", limit=2)] == [2, 1]


def test_filters_lists_what_some_film_has(matrix):
    assert ApiClient().read("movies/filters/") == {
        "genres": [{"name": "Action", "slug": "action"}, {"name": "Sci-Fi", "slug": "sci-fi"}],
        "decades": [1990],
        "languages": ["English"],
    }
