from catalog.models import Movie
from catalog.movies.plain_reads import read_movies
from tests.factories import make_movie, rate


def test_a_plain_read_gives_what_the_orm_does(member):
    heat = make_movie("Heat", 1995, genres=["Crime", "Drama"], runtime=170, labelled_fields=["cast"])
    bare = make_movie("Untitled", None)
    rate(member, {heat: 4})

    def described(movies):
        return sorted(repr(vars(movie) | {"_state": vars(movie._state)}) for movie in movies)

    assert described(read_movies([heat.pk, bare.pk, bare.pk + 1])) == described(Movie.objects.all())
