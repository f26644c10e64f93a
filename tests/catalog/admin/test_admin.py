import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from catalog.admin import large, marks
from catalog.models import DataSet, Genre, HiddenMovie, Movie, Person, Rating, Tag, WatchlistEntry
from catalog.ratings.lists import add_to_watchlist, hide_movie
from recsite.accounts.children import add_child
from tests.catalog.checks import assert_spreads_are_right, names
from tests.factories import make_movie, make_user, rate

MODELS = [Movie, Person, Genre, Tag, Rating, WatchlistEntry, HiddenMovie, DataSet]


def url(model, page="changelist", *args):
    return reverse(f"admin:catalog_{model._meta.model_name}_{page}", args=args)


def add_rows(number):
    user = make_user()
    movie = make_movie(genres=[f"Genre {number}"], cast=["Al Pacino", f"Actor {number}"])
    rate(user, {movie: 4})
    add_to_watchlist(user=user, movie=movie)
    hide_movie(user=user, movie=movie, reason="seen")
    Tag.objects.create(user=user, movie=movie, text="rain")
    DataSet.objects.get_or_create(name="sample")


def form_data(response):
    """Give what the browser would send for an unchanged change form."""
    forms = [response.context["adminform"].form]
    for inline in response.context["inline_admin_formsets"]:
        forms += [inline.formset.management_form, *inline.formset.forms]
    return {
        field.html_name: field.value()
        for form in forms
        for field in form
        if field.value() is not None and field.value() is not False
    }


@pytest.mark.parametrize("model", MODELS)
def test_pages_open_with_as_many_queries_for_more_rows(admin_client, model):
    counts = []
    for numbers in ([0], [1], [2, 3, 4]):
        for number in numbers:
            add_rows(number)
        with CaptureQueriesContext(connection) as queries:
            for address in (
                url(model),
                url(model) + "?q=nothing",
                url(model, "change", model.objects.first().pk),
            ):
                assert admin_client.get(address).status_code == 200
        counts.append(len(queries))
    assert counts[1] == counts[2]
    if model is not DataSet:
        assert admin_client.get(url(model, "add")).status_code == 200
        assert admin_client.get(url(model, "delete", model.objects.first().pk)).status_code == 200


def test_ratings_are_found_but_never_all_counted_or_all_deleted(admin_client, member, monkeypatch):
    heat = make_movie("Heat")
    rate(member, {heat: 4, make_movie(): 3, make_movie(): 2})
    for query, found in [("q=maya", 3), ("q=heat", 1), ("q=may", 0), (f"movie__id__exact={heat.pk}", 1)]:
        assert admin_client.get(f"{url(Rating)}?{query}").context["cl"].result_count == found
    for module in (large, marks):
        monkeypatch.setattr(module, "COUNT_LIMIT", 2)
    assert admin_client.get(url(Rating)).context["cl"].result_count == 2
    everything = {
        "action": "delete_selected",
        "select_across": "1",
        "_selected_action": heat.ratings.get().pk,
    }
    admin_client.post(url(Rating), everything | {"post": "yes"})
    assert Rating.objects.count() == 3


def test_changing_ratings_keeps_the_spreads(admin_client, member):
    movie = make_movie()
    admin_client.post(url(Rating, "add"), {"user": member.pk, "movie": movie.pk, "stars": "4.0"})
    rating = Rating.objects.get()
    admin_client.post(url(Rating, "change", rating.pk), {"stars": "1.5"})
    assert Rating.objects.get().stars == 1.5
    assert_spreads_are_right()
    admin_client.post(
        url(Rating), {"action": "delete_selected", "_selected_action": rating.pk, "post": "yes"}
    )
    assert not Rating.objects.exists()
    assert_spreads_are_right()


def test_deleting_a_childs_rating_takes_nobody_elses_out_of_the_spread(admin_client, member):
    movie, child = make_movie(minimum_age=0), add_child(parent=member, name="Jun", age=9)
    for user in (member, child):
        rate(user, {movie: 4})

    admin_client.post(url(Rating, "delete", child.ratings.get().pk), {"post": "yes"})

    assert not child.ratings.exists()
    assert sum(Movie.objects.get().spread) == 1


def test_editing_a_film_marks_only_what_changed(admin_client):
    ids = {"imdb": "tt0113277", "dataset:small": "6"}
    movie = make_movie("Heat", genres=["Crime"], cast=["Al Pacino", "Wrong"], ids=ids, runtime=5)
    address = url(Movie, "change", movie.pk)
    data = form_data(admin_client.get(address))
    for bad in ({"outside_ids-0-value": "113277"}, {"year": 95}, {"fame": 1}, {"poster_path": "//x"}):
        assert admin_client.post(address, data | bad).context["errors"]
    changes = {"runtime": "", "cast": "Al Pacino\r\nVal Kilmer", "outside_ids-0-value": "tt0000001"}
    assert admin_client.post(address, data | changes).status_code == 302
    movie.refresh_from_db()
    assert movie.edited_fields == ["cast", "outside_ids", "runtime"]
    assert (movie.imdb_id, movie.runtime, movie.outside_ids.count()) == ("tt0000001", None, 2)
    assert names(movie, "actor") == ["Al Pacino", "Val Kilmer"]


def test_a_film_can_be_added(admin_client):
    genre = Genre.objects.create(name="Crime", slug="crime")
    data = form_data(admin_client.get(url(Movie, "add")))
    admin_client.post(
        url(Movie, "add"), data | {"title": "Heat", "genres": genre.pk, "directors": "Michael Mann"}
    )
    movie = Movie.objects.get()
    assert (movie.genre_names, names(movie, "director")) == (["Crime"], ["Michael Mann"])


def test_films_follow_their_genres(admin_client):
    movie = make_movie(genres=["Crime", "Drama"])
    crime, drama = Genre.objects.all()
    admin_client.post(url(Genre, "change", crime.pk), {"name": "Noir", "slug": "crime"})
    admin_client.post(url(Genre, "delete", drama.pk), {"post": "yes"})
    movie.refresh_from_db()
    assert movie.genre_names == ["Noir"]


def test_model_labelled_credits_are_marked(admin_client):
    make_movie(cast=["A Guess"], labelled_fields=["cast"])
    assert "Model-labelled" in admin_client.get(url(Movie)).text
    assert "(model-labelled)" in admin_client.get(url(Person, "change", Person.objects.get().pk)).text


def test_merging_asks_which_film_to_keep(admin_client, member):
    first, second = make_movie("Seven"), make_movie("Se7en")
    rate(member, {first: 4})
    data = {"action": "merge", "_selected_action": [first.pk, second.pk]}
    assert "Choose the film to keep" in admin_client.post(url(Movie), data).text
    assert Movie.objects.count() == 2
    admin_client.post(url(Movie), data | {"keep": second.pk})
    assert Movie.objects.get() == member.ratings.get().movie == second


def test_uploading_shows_a_report_or_the_cause(admin_client):
    def upload(text):
        return admin_client.post(
            reverse("admin:catalog_more_films"), {"file": SimpleUploadedFile("a.csv", text)}
        )

    page = upload(b"title,year\nHeat,1995\nOdd,<b>\n").text
    assert "Films added: 1" in page
    assert "Line 3: “&lt;b&gt;”" in page
    assert "no column named “title”" in upload(b"a,b\n").text
    assert "Cyrillic: Солярис" in upload("title,year\nСолярис,1972".encode("cp1251")).text


def test_staff_need_the_permissions(client, member):
    movies = [make_movie(), make_movie()]
    rate(member, {movies[0]: 4})
    staff = make_user(is_staff=True)
    staff.user_permissions.set(Permission.objects.filter(codename__in=["view_movie", "delete_movie"]))
    client.force_login(staff)
    for name in ("admin:catalog_more_films", "admin:catalog_look_up", "admin:catalog_update"):
        assert client.post(reverse(name)).status_code == 403
    client.post(
        url(Movie), {"action": "merge", "_selected_action": [m.pk for m in movies], "keep": movies[0].pk}
    )
    assert client.post(url(Movie, "delete", movies[0].pk), {"post": "yes"}).status_code == 403
    assert Movie.objects.count() == 2
