import pytest

from catalog.models import Genre, Movie, Person
from recommender.feedback.corrections import correct_taste
from recommender.serving.viewer import Viewer
from tests.catalog.admin.test_admin import form_data, url
from tests.factories import make_movie


@pytest.fixture
def deadpool(db):
    return make_movie("Deadpool", 2016, genres=["Sci-Fi"], cast=["Mark Ruffalo"], language="English")


def add_movie(client, **fields):
    return client.post(url(Movie, "add"), form_data(client.get(url(Movie, "add"))) | fields)


def test_a_second_film_of_one_title_and_year_must_be_meant(admin_client, deadpool):
    page = add_movie(admin_client, title="deadpool", year=2016).text
    assert f'already has <a href="{url(Movie, "change", deadpool.pk)}">Deadpool (2016)</a>' in page
    assert Movie.objects.count() == 1

    add_movie(admin_client, title="Deadpool", year=2016, is_namesake="on")
    add_movie(admin_client, title="Deadpool", year=1988)
    assert Movie.objects.count() == 3


def test_people_languages_and_genres_are_not_doubled_by_their_spelling(admin_client, deadpool):
    add_movie(admin_client, title="Zodiac", cast="mark ruffalo", language="english")
    assert "already has Mark" in admin_client.post(url(Person, "add"), {"name": "mark ruffalo"}).text
    assert "already has Sci-Fi" in admin_client.post(url(Genre, "add"), {"name": "sci fi", "slug": "sf"}).text

    assert Movie.objects.get(title="Zodiac").language == "English"
    assert Person.objects.get().credits.count() == 2


@pytest.mark.parametrize("wrong", [{"fame": 1}, {"fame": -1}, {"year": 5}, {"runtime": 0}, {"title": " "}])
def test_a_wrong_value_is_explained_at_its_field(admin_client, wrong):
    errors = add_movie(admin_client, **{"title": "Heat"} | wrong).context["adminform"].form.errors
    assert list(errors) == list(wrong)
    assert "Constraint" not in str(errors)


def test_never_follows_a_genre_through_a_new_name_and_slug(admin_client, member, deadpool):
    correct_taste(user=member, kind="genre", key="Sci-Fi", effect="never")

    for slug in ("sci-fi", "science-fiction"):
        admin_client.post(url(Genre, "change", Genre.objects.get().pk), {"name": "Space", "slug": slug})
        assert not Viewer(member).unseen_movies().exists()

    assert (Genre.objects.get().slug, member.taste_rules.get().key) == ("science-fiction", "Space")
