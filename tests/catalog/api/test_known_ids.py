from catalog.models import Movie
from catalog.movies.merging import merge_movies
from tests.api_client import ApiClient, problem
from tests.factories import make_movie


def matches(api, query):
    page = api.get(f"movies/?{query}").json()
    found = {row["id"]: [] for row in page["results"]}
    for one in page.get("matched", []):
        found[one["movie_id"]].append((one["by"], one["value"]))
    return found


def test_films_are_found_by_any_of_several_ids(db):
    matrix, heat = make_movie(ids={"imdb": "tt0133093", "tmdb": "603"}), make_movie(ids={"tmdb": "949"})
    old, kept, api = make_movie(), make_movie(year=1990), ApiClient()
    merge_movies(keep=kept, duplicates=[old])

    assert matches(api, "tmdb_id=603&tmdb_id=949,1") == {
        matrix.pk: [("tmdb_id", "603")],
        heat.pk: [("tmdb_id", "949")],
    }
    assert matches(api, f"id={old.pk},999999&imdb_id=TT0133093") == {
        kept.pk: [("id", str(old.pk))],
        matrix.pk: [("imdb_id", "tt0133093")],
    }
    assert list(matches(api, f"id={old.pk},{heat.pk}&year_to=1995")) == [kept.pk]
    assert matches(api, "tmdb_id=1") == {}
    assert len(matches(api, "imdb_id=")) == 3
    for wrong in ("id=heat", f"id={'9' * 30}", f"tmdb_id={','.join(map(str, range(101)))}"):
        problem(api.get(f"movies/?{wrong}"), 400)


def test_a_private_film_is_found_by_its_owner_alone(member, stranger):
    own = Movie.objects.create(title="Hers", owner=member, private_details={"ids": {"tmdb": "7"}})
    for query in ("tmdb_id=7", f"id={own.pk}"):
        assert [list(matches(ApiClient(user), query)) for user in (member, stranger, None)] == [
            [own.pk],
            [],
            [],
        ]
