from catalog.models import Movie
from catalog.movies.editing import delete_movies
from catalog.movies.refreshing import refresh_movies
from catalog.search.filters import MovieFilter
from recommender.serving.live import live_model
from recommender.serving.masks import masks_of
from tests.factories import make_movie

FILTERS = [MovieFilter(), MovieFilter(genres=("Action",)), MovieFilter(year_to=1960)]


def test_masks_follow_each_addition_edit_and_deletion(trained):
    def edit(movie, year):
        Movie.objects.filter(pk=movie.pk).update(year=year)
        refresh_movies([movie.pk])

    changes = [
        lambda: None,
        lambda: edit(trained.action[0], 1950),
        lambda: make_movie("Added", 1955, genres=["Action"]),
        lambda: edit(trained.action[0], 1999),
        lambda: (delete_movies(Movie.objects.filter(pk=trained.action[1].pk)), make_movie("Another", 2001)),
    ]
    for change in changes:
        change()
        model = live_model()
        for filters in FILTERS:
            passing = model.movie_ids[masks_of(model)(filters)]
            assert sorted(passing) == sorted(filters.movies().values_list("id", flat=True))
