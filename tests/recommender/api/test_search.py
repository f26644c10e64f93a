from catalog.models import Movie
from catalog.movies.refreshing import refresh_movies
from tests.api_client import ApiClient
from tests.factories import rate


def test_taste_orders_the_films_that_fit_a_description(trained, member, stranger):
    action, romance = trained.action, trained.romance
    Movie.objects.filter(pk__in=[action[-1].pk, romance[-1].pk]).update(plot="Stranded in a lighthouse.")
    refresh_movies([action[-1].pk, romance[-1].pk])
    for user, loved, hated in ((member, action, romance), (stranger, romance, action)):
        rate(user, dict.fromkeys(loved[:-1], 5) | dict.fromkeys(hated[:-1], 1))
        found = ApiClient(user).read("movies/", search="stranded at a lighthouse")["results"]
        assert [movie["id"] for movie in found] == [loved[-1].pk, hated[-1].pk]
        assert found[0]["premise"] == "Stranded in a lighthouse."
