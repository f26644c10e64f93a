"""A movie night from its first nomination to the ratings afterwards."""

from datetime import timedelta

import pytest
from django.utils import timezone

from catalog.models import Movie
from catalog.movies.merging import merge_movies
from catalog.movies.refreshing import refresh_movies
from catalog.ratings.lists import add_to_watchlist
from recommender.feedback import voting
from recommender.feedback.movie_nights import join_night, start_night
from recommender.models import RatingRequest
from recsite.accounts.children import add_child
from tests.api_client import ApiClient, problem
from tests.factories import make_movie, make_user, rate


class Guest(ApiClient):
    def __init__(self, user, night):
        super().__init__(user)
        join_night(user=user, night=night)
        self.user, self.night = user, f"movie-nights/{night.pk}/"

    def vote(self, movie, vote="for"):
        return self.put(f"{self.night}votes/{movie.pk}/", {"vote": vote})

    def choose(self, movie=None):
        return self.put(f"{self.night}winner/", {"movie_id": movie and movie.pk})

    def count(self):
        nominees = self.read(f"{self.night}ballot/")["nominees"]
        return {one["movie"]["title"]: (one["votes"], one["leading"]) for one in nominees}

    def titles(self, path):
        return [one["movie"]["title"] for one in self.read(path, limit=100)["results"]]


@pytest.fixture
def guests(member, stranger):
    night = start_night(user=member)
    return [Guest(user, night) for user in (member, stranger, make_user("noor"))]


@pytest.fixture
def movies(db):
    return [make_movie(title, minimum_age=age) for title, age in (("Heat", 17), ("Babe", 0), ("Jaws", None))]


def test_a_veto_beats_any_number_of_votes_until_it_is_taken_back(guests, movies):
    (maya, sam, noor), (heat, babe, _) = guests, movies
    for guest, movie in ((maya, heat), (maya, heat), (sam, heat), (noor, babe)):
        guest.vote(movie)
    assert noor.count() == {"Heat": (2, True), "Babe": (1, False)}

    noor.vote(heat, "veto")
    assert maya.count() == {"Heat": (2, False), "Babe": (1, True)}
    assert "Heat" not in maya.titles(f"{maya.night}picks/")
    assert "isn’t in the lead" in problem(maya.choose(heat), 400)["message"]

    noor.delete(f"{noor.night}votes/{heat.pk}/")
    assert maya.choose().json()["winner"]["movie"]["title"] == "Heat"


def test_a_winner_closes_the_vote_and_stays_on_record(guests, movies):
    (maya, sam, _), (heat, babe, _) = guests, movies
    problem(maya.choose(), 400)
    maya.vote(heat), sam.vote(babe)
    assert sam.choose(babe).json() == sam.choose(babe).json()  # Either of a tie may be chosen.
    problem(maya.choose(heat), 400)
    problem(maya.vote(babe), 400)

    ballot = maya.post(f"{maya.night}ballot/").json()
    assert (ballot["nominees"], ballot["winner"]) == ([], None)
    assert [one["movie"]["title"] for one in ballot["earlier_winners"]] == ["Babe"]
    sam.vote(heat)
    maya.post(f"{maya.night}ballot/")  # A second guest's late press loses no vote.
    assert maya.count() == {"Heat": (1, True)}


def test_each_guest_is_asked_until_they_rate_or_decline(guests, movies, client):
    (maya, sam, noor), heat = guests, movies[0]
    maya.vote(heat), maya.choose()
    maya.delete(f"{maya.night}winner/")
    assert (maya.count(), sam.titles("rating-requests/")) == ({"Heat": (1, True)}, [])
    maya.choose()
    noor.post(f"{noor.night}leave/")
    client.force_login(noor.user)
    assert "How was Heat?" not in client.get("/for-you/").text  # It is still playing.
    RatingRequest.objects.update(due_at=timezone.now() - timedelta(hours=1))
    assert "How was Heat?" in client.get("/for-you/").text

    maya.put(f"ratings/{heat.pk}/", {"stars": 4})
    sam.delete(f"rating-requests/{heat.pk}/")

    assert [guest.titles("rating-requests/") for guest in guests] == [[], [], ["Heat"]]


def test_a_guests_votes_and_watchlist_leave_with_them(guests, movies):
    maya, sam, _ = guests
    add_to_watchlist(user=sam.user, movie=movies[1])
    sam.vote(movies[0], "veto"), maya.vote(movies[0]), sam.put(f"{sam.night}watchlist/")
    sam.post(f"{sam.night}leave/")
    assert (maya.count(), maya.titles(f"{maya.night}watchlist/")) == ({"Heat": (1, True)}, [])


def test_only_shared_watchlists_show_and_others_ratings_make_no_difference(guests, movies):
    (maya, sam, noor), (heat, babe, jaws) = guests, movies
    private = Movie.all_objects.create(title="Home Movie", owner=sam.user, private_details={"ids": {}})
    for guest, movie in ((maya, heat), (maya, babe), (sam, babe), (sam, private), (noor, jaws)):
        add_to_watchlist(user=guest.user, movie=movie)
    path = f"{maya.night}watchlist/"
    assert maya.titles(path) == []

    maya.put(path), sam.put(path), rate(noor.user, {heat: 1})

    found = [(one["movie"]["title"], one["saved_by"]) for one in sam.read(path)["results"]]
    assert found == [("Babe", ["maya", "sam"]), ("Heat", ["maya"])]
    assert "private" in problem(sam.vote(private), 400)["message"]
    maya.delete(path)
    assert noor.titles(path) == ["Babe"]


@pytest.mark.parametrize("state", ["site", "trained"])
def test_a_night_takes_its_youngest_guests_limit(request, state, guests, movies):
    request.getfixturevalue(state)
    (maya, sam, _), (heat, babe, jaws) = guests, movies
    Movie.objects.filter(title="Deadpool").update(minimum_age=13)
    refresh_movies(list(Movie.objects.values_list("id", flat=True)))
    for movie in movies:
        add_to_watchlist(user=sam.user, movie=movie)
        sam.vote(movie)
    sam.put(f"{sam.night}watchlist/"), sam.choose(heat)

    for name, age in (("Mia", 6), ("Leo", 14)):
        child = add_child(parent=maya.user, name=name, age=age)
        assert maya.put(f"{maya.night}children/{child.pk}/").json()["age_limit"] == 6

    assert sam.count() == {"Babe": (1, True)}
    assert sam.titles(f"{sam.night}picks/") == sam.titles(f"{sam.night}watchlist/") == ["Babe"]
    assert "age 6" in problem(sam.vote(jaws), 400)["message"]
    assert sam.choose().json()["winner"]["movie"]["id"] == babe.pk


def test_votes_follow_a_merge_and_one_guest_cannot_bury_the_ballot(guests, movies, monkeypatch):
    (maya, sam, _), (heat, babe, jaws) = guests, movies
    monkeypatch.setattr(voting, "MOST_NOMINATIONS", 2)
    maya.vote(heat), maya.vote(jaws), sam.vote(jaws)
    problem(maya.vote(babe), 400)
    merge_movies(keep=heat, duplicates=[jaws])
    assert sam.count() == {"Heat": (2, True)}
