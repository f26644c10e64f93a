"""Small data sets in which the right answer is known."""

import numpy as np

from recommender.engine.data import DAY, History, Movies, Ratings, Tags, TrainingData

CAMP_SIZE = 20
SHELF = 30
WESTERNS, MUSICALS = np.arange(CAMP_SIZE), np.arange(CAMP_SIZE, 2 * CAMP_SIZE)
NO_TAGS = Tags(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0), np.zeros(0, object))


def catalogue(genres, first_id=1):
    """One film for each genre named. Films of a genre share a few actors and directors."""
    n, ids = len(genres), np.arange(len(genres)) + first_id
    crews = [100 * sum(genre.encode()) for genre in genres]
    return Movies(
        ids=ids.astype(np.int64),
        titles=["".join("bcdfghjklm"[int(digit)] + "a" for digit in f"{number:03}") for number in ids],
        years=np.full(n, 1990, np.float32),
        runtimes=np.full(n, np.nan, np.float32),
        languages=[""] * n,
        plots=[""] * n,
        genres=[[genre] for genre in genres],
        keywords=[[]] * n,
        leads=[[]] * n,
        cast=[[crew + number % 5, crew + 5 + number % 3] for crew, number in zip(crews, ids, strict=True)],
        directors=[[crew + 10 + number % 7] for crew, number in zip(crews, ids, strict=True)],
        fame=np.linspace(0, 0.5, n, dtype=np.float32),
        reputations=np.full(n, np.nan, np.float32),
        series=[""] * n,
        series_parts=np.zeros(n, np.int32),
    )


def training_data(movies, rows):
    """Rows are (member, movie index, stars, day)."""
    members, films, stars, days = np.array(rows, float).reshape(-1, 4).T
    ratings = Ratings(
        members.astype(np.int32),
        films.astype(np.int32),
        stars.astype(np.float32),
        1.5e9 + days * DAY,
        int(members.max(initial=-1)) + 1,
    )
    return TrainingData(movies, ratings, NO_TAGS)


def two_camps(n_members=40, seed=0):
    """Even members love westerns and dislike the few musicals they try; odd members do the opposite."""
    rng, rows = np.random.default_rng(seed), []
    for member in range(n_members):
        own, other = (MUSICALS, WESTERNS) if member % 2 else (WESTERNS, MUSICALS)
        rated = [(movie, rng.choice([4, 4.5, 5])) for movie in rng.choice(own, 12, replace=False)]
        rated += [(movie, rng.choice([1, 2])) for movie in rng.choice(other, 3, replace=False)]
        rows += [(member, *rating, day) for rating, day in zip(rated, rng.permutation(15), strict=True)]
    return training_data(catalogue(["Western"] * CAMP_SIZE + ["Musical"] * CAMP_SIZE), rows)


def history(likes=(), dislikes=()):
    """An undated history of five-star likes and one-star dislikes."""
    stars = np.repeat(np.float32([5, 1]), [len(likes), len(dislikes)])
    return History(np.array([*likes, *dislikes], np.int32), stars, np.full(len(stars), np.nan))


def shelf_walkers(n_members=120, seed=0):
    """Six shelves of films, a genre each. A member works along part of three shelves in turn, and
    dislikes one of the three. So what comes next depends on the latest ratings more than on the rest."""
    rng, rows = np.random.default_rng(seed), []
    for member in range(n_members):
        day, disliked = rng.integers(1000), rng.integers(3)
        for turn, shelf in enumerate(rng.permutation(6)[:3]):
            start, stars = rng.integers(SHELF - 14), [1, 2] if turn == disliked else [4, 5]
            for place in range(start, start + rng.integers(8, 15)):
                day += 1
                rows.append((member, shelf * SHELF + place, rng.choice(stars), day))
    return training_data(catalogue([genre for genre in "ABCDEF" for _ in range(SHELF)]), rows)
