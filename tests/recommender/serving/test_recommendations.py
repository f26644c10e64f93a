import pytest
from django.contrib.auth.models import AnonymousUser

from catalog.models import Movie
from catalog.movies.refreshing import refresh_movies
from catalog.ratings.lists import add_to_watchlist, hide_movie
from catalog.ratings.writing import rate_movie
from catalog.search.filters import MovieFilter
from recommender.engine.data import FeatureKind, FeedbackKind
from recommender.engine.explain.reasons import Reason, ReasonKind
from recommender.engine.prediction.predictor import Term
from recommender.engine.settings import Algorithm
from recommender.feature_names import NamedFeature
from recommender.feedback.corrections import correct_taste
from recommender.feedback.onboarding import answer_question
from recommender.serving.explaining.explanations import explain_movie
from recommender.serving.onboarding import next_questions
from recommender.serving.picks import picks_for
from recommender.serving.recommendations import Options, recommend_movies, top_picks
from recommender.serving.shelves import member_shelves
from recommender.serving.similar import find_similar
from recommender.serving.viewer import Viewer
from recommender.serving.watchlist import watchlist_picks
from recommender.serving.wording import word_reason
from recommender.training.pipeline import train_now
from tests.factories import make_movie, rate

REYNOLDS_SHELF = "Because you liked action with Ryan Reynolds"


@pytest.fixture(params=["site", "trained"])
def any_site(request):
    """The same rules hold with and without a model."""
    return request.getfixturevalue(request.param)


def picks(user, limit=100, **options):
    return recommend_movies(Viewer(user), Options(**options), limit=limit).picks


def movies(found):
    return [pick.movie for pick in found]


def shelves(user):
    return {shelf.title: movies(shelf.picks) for shelf in member_shelves(Viewer(user))}


def test_a_fan_who_joined_after_training_gets_action_for_reasons_that_are_true(trained, fan):
    top = picks(fan, 5)

    assert set(movies(top)) <= set(trained.reynolds + trained.action)
    assert all(pick.reason.movies and set(pick.reason.movies) <= set(trained.reynolds[:3]) for pick in top)
    assert top == top_picks(Viewer(fan), limit=5)


def test_the_reynolds_shelf_holds_only_his_action_films_down_to_the_last(trained, fan):
    assert set(shelves(fan)[REYNOLDS_SHELF]) == set(trained.reynolds[3:])
    rate_movie(user=fan, movie=trained.reynolds[3], stars=4)
    assert shelves(fan)[REYNOLDS_SHELF] == trained.reynolds[4:]
    rate_movie(user=fan, movie=trained.reynolds[4], stars=4)
    assert REYNOLDS_SHELF not in shelves(fan)


def test_liking_him_and_liking_action_is_not_liking_action_with_him(trained, member):
    rate(member, {trained.proposal: 5, trained.reynolds[0]: 1} | dict.fromkeys(trained.action[:4], 5))

    assert REYNOLDS_SHELF not in [*shelves(member), *(pick.reason.text for pick in picks(member))]


def test_without_ratings_the_picks_are_plainly_popular(any_site, member):
    for user in (member, AnonymousUser()):
        top = picks(user, 3)
        assert not Viewer(user).is_personal
        assert [(pick.reason.text, pick.reason.movies) for pick in top] == [("A popular film", [])] * 3
        assert {title.split()[0] for title in shelves(user)} == {"Popular"}


def test_an_empty_site_has_empty_lists(member):
    assert (picks(member), shelves(member), next_questions(Viewer(member), limit=5).movies) == ([], {}, [])


@pytest.mark.parametrize("algorithm", Algorithm)
def test_every_film_is_offered_but_the_rated_hidden_and_saved(trained, fan, algorithm):
    hide_movie(user=fan, movie=trained.action[0], reason="seen")
    add_to_watchlist(user=fan, movie=trained.action[1])
    rest = [
        *trained.reynolds[3:],
        trained.proposal,
        *trained.action[2:],
        *trained.romance[2:],
        *trained.horror,
    ]

    assert sorted(movies(picks(fan, algorithm=algorithm)), key=lambda movie: movie.pk) == rest


def test_filters_apply_before_the_cut(any_site, fan):
    found = movies(picks(fan, 4, filters=MovieFilter(genres=("romance",), runtime_to=115)))

    assert set(found) == set(any_site.romance[2:6])


def test_never_holds_on_every_list(any_site, fan):
    def everywhere():
        viewer = Viewer(fan)
        lists = [picks(fan), find_similar(viewer, any_site.reynolds[0], limit=50)]
        lists += [[pick for shelf in member_shelves(viewer) for pick in shelf.picks]]
        genres = [{genre for movie in movies(found) for genre in movie.genre_names} for found in lists]
        asked = {genre for movie in next_questions(viewer, limit=50).movies for genre in movie.genre_names}
        return ["Action" in found for found in [*genres, asked]]

    assert all(everywhere())
    correct_taste(user=fan, kind="genre", key="action", effect="never")
    assert not any(everywhere())


def test_later_pages_keep_their_order_and_drop_what_was_rated(any_site, fan):
    everything = movies(picks(fan))
    first = recommend_movies(Viewer(fan), limit=10)
    rate(fan, {everything[0]: 1, everything[12]: 1, everything[-1]: 5})

    rest = recommend_movies(Viewer(fan), limit=100, cursor=first.next_cursor)

    assert (movies(rest.picks), rest.next_cursor) == (everything[10:12] + everything[13:-1], None)


def test_a_film_added_after_training_is_judged_and_offered_at_once(trained, fan):
    assert picks(fan)
    new = make_movie("Free Guy", 2021, genres=["Action"], cast=["Ryan Reynolds"])
    other = make_movie("Late Promise", 2021, genres=["Romance"], language="French")

    liked, disliked = picks_for(Viewer(fan), [new, other])

    assert liked.like_probability > disliked.like_probability
    assert liked.reason.text == REYNOLDS_SHELF
    assert new in shelves(fan)[REYNOLDS_SHELF]
    assert find_similar(Viewer(fan), new, limit=3)[0].movie in trained.reynolds


def test_a_film_deleted_after_training_is_never_shown(trained, fan):
    assert picks(fan)
    for movie in (trained.reynolds[0], trained.reynolds[3]):
        movie.delete()

    assert shelves(fan)[REYNOLDS_SHELF] == trained.reynolds[4:]
    assert len(picks(fan)) == 29


def test_the_watchlist_sorts_by_best_for_me(trained, fan):
    for movie in (trained.reynolds[4], trained.romance[5]):
        add_to_watchlist(user=fan, movie=movie)

    assert movies(watchlist_picks(Viewer(fan), limit=5).picks) == [trained.romance[5], trained.reynolds[4]]
    assert movies(watchlist_picks(Viewer(fan), sort="best", limit=1).picks) == [trained.reynolds[4]]


def test_onboarding_never_asks_twice_and_ends_after_ten_opinions(any_site, member):
    asked = []
    while not (run := next_questions(Viewer(member), limit=1)).done:
        asked += run.movies
        answer_question(
            user=member, movie=run.movies[0], answer=["like", "not_seen", "dislike"][len(asked) % 3]
        )

    assert len(asked) == len(set(asked)) == 15


def test_a_shelf_leads_with_films_not_yet_on_the_page(trained, fan):
    first, second = shelves(fan)[REYNOLDS_SHELF]

    shelf = member_shelves(Viewer(fan), shown=[first.pk])[0]

    assert (shelf.title, movies(shelf.picks)) == (REYNOLDS_SHELF, [second, first])


def test_a_pick_shows_its_film_as_it_is_now(trained, fan, stranger):
    before = picks(fan, 1)[0].movie
    rate_movie(user=stranger, movie=before, stars=0.5)
    assert picks(fan, 1)[0].movie.rating_count == before.rating_count + 1

    Movie.objects.filter(pk=before.pk).update(title="Renamed")
    refresh_movies([before.pk])
    assert "Renamed" in [movie.title for movie in movies(picks(fan))]


def test_popular_shelves_do_not_merely_repeat_the_picks(any_site, member):
    shown = [movie.pk for movie in movies(picks(member, 6))]
    for shelf in member_shelves(Viewer(member), shown=shown):
        assert shelf.picks[0].movie.pk not in shown

    horror = Options(MovieFilter(genres=("Horror",)))
    assert len(member_shelves(Viewer(member), horror)) == 1
    assert member_shelves(Viewer(member), horror, shown=[movie.pk for movie in any_site.horror]) == []


def test_a_members_rating_cannot_be_read_back_from_anothers_chance_stars_or_score(site, fan, stranger):
    secret, told = make_movie(), []
    for stars in (0.5, 5):
        rate(stranger, {secret: stars})
        train_now(kind="refresh")
        explanation = explain_movie(Viewer(fan), secret)
        told.append((explanation.pick.like_probability, explanation.pick.stars, explanation.score))

    assert told[0] == told[1]


DOCTER, ANIMATION, PIXAR = (
    NamedFeature(FeatureKind(kind), name, name)
    for kind, name in (("director", "Pete Docter"), ("genre", "Animation"), ("keyword", "pixar"))
)
ASNER = NamedFeature(FeatureKind.ACTOR, "2", "Ed Asner")


@pytest.mark.parametrize(
    ("reason", "features", "n_movies", "text"),
    [
        (Reason(ReasonKind.DIRECTOR), [DOCTER], 1, "Because you liked Up, also by Pete Docter"),
        (Reason(ReasonKind.DIRECTOR), [DOCTER], 2, "Because you liked films by Pete Docter"),
        (
            Reason(ReasonKind.PAIR, basis=FeedbackKind.SEEN),
            [ANIMATION, ASNER],
            2,
            "Because you watched animation films with Ed Asner",
        ),
        (
            Reason(ReasonKind.MOVIES, basis=FeedbackKind.SAVED),
            [],
            1,
            "Because you saved Up, from the same series",
        ),
        (
            Reason(ReasonKind.MOVIES),
            [PIXAR, ANIMATION],
            2,
            "Because you liked Up and Soul (in common: pixar, animation)",
        ),
        (Reason(ReasonKind.MOVIES), [ANIMATION], 1, "Because you liked animation films such as Up"),
        (
            Reason(ReasonKind.AGAINST, against=Term.FEATURES),
            [ASNER],
            0,
            "You tend not to like films with Ed Asner",
        ),
        (Reason(ReasonKind.AGAINST, against=Term.OWN_MOVIES), [], 1, "It is like Up, which you didn’t like"),
    ],
)
def test_wording(reason, features, n_movies, text):
    assert word_reason(reason, features, [Movie(title="Up"), Movie(title="Soul")][:n_movies]) == text
