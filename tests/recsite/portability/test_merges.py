from catalog.models import Movie
from catalog.movies.editing import delete_movies
from catalog.movies.merging import merge_movies
from recsite.portability.imports import jobs
from tests.factories import make_movie
from tests.recsite.portability.files import bring


def test_films_merged_or_deleted_during_an_import_lose_no_row(member, monkeypatch):
    heat, jaws, kept = make_movie("Heat", 1995), make_movie("Jaws", 1975), make_movie("The Heist", 1995)

    def plan_and_be_overtaken(*given, plan=jobs.plan_rows, **options):
        plan(*given, **options)
        merge_movies(keep=kept, duplicates=[heat])
        delete_movies(Movie.objects.filter(pk=jaws.pk))

    monkeypatch.setattr(jobs, "plan_rows", plan_and_be_overtaken)
    job = bring(member, "title,year,rating\nHeat,1995,4.5\nJaws,1975,2\n")

    assert member.ratings.values_list("movie", "stars").get() == (kept.pk, 4.5)
    assert job.rows.waiting().get().title == "Jaws"
