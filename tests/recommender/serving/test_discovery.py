"""Picks follow what members watch, save and pass over, and bring them new films."""

from datetime import timedelta

from django.utils import timezone

from catalog.models import Movie
from catalog.ratings.lists import add_to_watchlist, hide_movie
from recommender.feedback.impressions import often_shown, store_impressions
from recommender.serving.recommendations import top_picks
from recommender.serving.shelves import member_shelves
from recommender.serving.viewer import Viewer
from tests.factories import make_movie, make_user


def movies(user, limit=100):
    return [pick.movie for pick in top_picks(Viewer(user), limit=limit)]


def show(user, movie, days_ago):
    times = [(timezone.now() - timedelta(days=days)).timestamp() for days in days_ago]
    for at in sorted(times):
        store_impressions([(user.pk, movie.pk, "actor", at)])


def test_watching_or_saving_without_stars_gives_personal_picks(trained):
    watcher, saver = make_user(), make_user()
    for movie in trained.reynolds[:3]:
        hide_movie(user=watcher, movie=movie, reason="seen")
    for movie in trained.romance[:3]:
        add_to_watchlist(user=saver, movie=movie)

    assert Viewer(watcher).is_personal
    assert all("Action" in movie.genre_names for movie in movies(watcher, 3))
    assert all("Romance" in movie.genre_names for movie in movies(saver, 3))
    shelves = member_shelves(Viewer(watcher))
    assert shelves
    assert not any("liked" in shelf.title or shelf.liked_movies for shelf in shelves)


def test_not_interested_lowers_similar_films_and_seen_does_not(trained):
    def place_of_a_similar_film(reason):
        user = make_user()
        for movie in trained.romance[:3]:
            hide_movie(user=user, movie=movie, reason=reason)
        return movies(user).index(trained.romance[3])

    assert place_of_a_similar_film("not_interested") > 20 > place_of_a_similar_film("seen")


def test_a_pick_ignored_on_many_days_sinks_but_not_for_being_shown_often_in_one(trained, fan):
    first = movies(fan)[0]

    show(fan, first, [0] * 20 + [1] * 20)
    assert movies(fan)[0] == first

    show(fan, second := movies(fan)[1], range(15))
    assert often_shown(fan.pk) == [(second.pk, 14)]
    assert second not in movies(fan, 3)


def test_the_latest_releases_have_a_shelf(trained, fan):
    Movie.objects.update(year=2000)
    Movie.objects.mark_changed()
    romance = make_movie(year=2025, genres=["Romance"])
    action = make_movie(year=2024, genres=["Action"], cast=["Ryan Reynolds"])

    shelves = {shelf.title: [pick.movie for pick in shelf.picks] for shelf in member_shelves(Viewer(fan))}

    assert set(shelves["New for you"]) == {action, romance}
