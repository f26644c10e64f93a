from recommender.engine.content.model import fit_content
from recommender.engine.content.onboarding import choose_onboarding
from tests.recommender.engine.movies import movie, movies, training_data


def questions(catalogue, rows=()):
    data = training_data(movies(catalogue), rows)
    return choose_onboarding(fit_content(data), data.ratings)


def test_with_no_ratings_it_asks_about_famous_films_across_genres():
    genres = ["War", "Noir", "Musical", "Horror"]
    famous = [movie(genre, fame=0.9 - 0.01 * place) for place, genre in enumerate(genres) for _ in range(5)]

    run = questions(famous + [movie("Documentary", fame=0.2)] * 5)

    assert {index // 5 for index in run[:4]} == {0, 1, 2, 3}
    assert sorted(run[:20]) == list(range(20))
    assert len(set(run)) == 25


def test_films_that_divide_people_come_before_one_that_everybody_likes():
    rows = [
        (member, movie, 4 if movie == 0 else 5 if (member + movie) % 2 else 1, 0)
        for member in range(100)
        for movie in range(5)
    ]
    assert questions([movie("Drama")] * 5, rows)[-1] == 0


def test_it_asks_about_one_film_of_a_franchise_and_no_sequel():
    saga = [movie(title="Saga", fame=0.5), movie(title="Saga 2", fame=0.9), movie(title="Heat", fame=0.4)]
    assert questions(saga).tolist() == [0, 2]
