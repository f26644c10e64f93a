"""A small site with known answers: action fans and romance fans, who dislike each other's films."""

import random
from datetime import UTC, datetime
from itertools import count
from types import SimpleNamespace

from catalog.ratings.statistics import update_sort_keys
from tests.factories import make_movie, make_rater, rate

_PLACES = ["Harbour", "Canyon", "Station", "Orchard", "Border", "Summit"]
_PLACES += ["Market", "Island", "Tunnel", "Meadow", "Bridge", "Desert"]
_FIRST_RATER, _OPENING = 10_000_000, datetime(2019, 12, 30, tzinfo=UTC)


def plant_site():
    """Give the films by group: reynolds (his five action films), action, romance and horror."""

    def movies(genre, word, how_many, **fields):
        return [
            make_movie(
                f"{place} {word}",
                1985 + 3 * number,
                genres=[genre],
                cast=[f"{genre} Star {number % 4}"],
                directors=[f"{genre} Director {number % 3}"],
                runtime=90 + 5 * number,
                **fields,
            )
            for number, place in enumerate(_PLACES[:how_many])
        ]

    titles = ["Deadpool", "Safe House", "Green Lantern", "Blade: Trinity", "Smokin' Aces"]
    site = SimpleNamespace(
        reynolds=[
            make_movie(
                title, 2016 - 3 * number, genres=["Action"], cast=["Ryan Reynolds"], language="English"
            )
            for number, title in enumerate(titles)
        ],
        proposal=make_movie(
            "The Proposal", 2009, genres=["Romance"], cast=["Ryan Reynolds"], language="English"
        ),
        action=movies("Action", "Pursuit", 12, language="English"),
        romance=movies("Romance", "Promise", 12, language="French"),
        horror=movies("Horror", "Haunting", 5),
    )
    plant_raters(site, range(24))
    return site


def plant_raters(site, numbers):
    """Add raters of 14 films each, who come before those of any test."""
    camps = [site.reynolds + site.action, [site.proposal, *site.romance]]
    rng, minutes = random.Random(numbers[0]), count(14 * numbers[0])
    for number in numbers:
        stars = {movie: rng.choice([4, 4.5, 5]) for movie in rng.sample(camps[number % 2], 10)}
        stars |= {movie: rng.choice([1, 2]) for movie in rng.sample(camps[1 - number % 2], 3)}
        stars[rng.choice(site.horror)] = rng.choice([2, 4])
        shuffled = dict(rng.sample(list(stars.items()), len(stars)))
        rate(make_rater(number=_FIRST_RATER + number), shuffled, _OPENING, minutes)
    update_sort_keys()
