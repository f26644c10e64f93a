"""Each film's spread of stars, and the sort keys made from it.

The spread follows every rating at once. The sort keys follow hourly and after imports, so that a list
does not reorder under a member who rates while paging through it.
"""

from collections import defaultdict
from collections.abc import Iterable
from operator import mul

from django.db import transaction
from django.db.models import Count

from catalog.models import MIN_RATERS, STAR_VALUES, Movie, Rating, RatingQuerySet
from recsite.core.batches import batches
from recsite.core.database.bulk import TransactionPacer, update_rows

# Acclaim is the mean after adding this many middling ratings, so five fans don't outrank a classic.
PRIOR_RATINGS, PRIOR_STARS = 20, 3.2
WELL_KNOWN = 0.5  # Below this, fame says too little about how many would rate a film.


def adjust_spreads(changes: Iterable[tuple[int, float, int]]) -> None:
    """Apply (movie id, stars, change in count) rows. Call it in the transaction that changed the ratings."""
    by_movie: dict[int, list[int]] = defaultdict(lambda: [0] * len(STAR_VALUES))
    for movie_id, stars, change in changes:
        by_movie[movie_id][round(stars * 2) - 1] += change
    with transaction.atomic(savepoint=False):
        for batch in batches(sorted(by_movie)):
            # Locked in order of id, so that two imports cannot deadlock.
            movies = Movie.objects.filter(pk__in=batch).order_by("id").select_for_update(no_key=True)
            rows = []
            for pk, spread in movies.values_list("id", "spread"):
                for position, count in enumerate(spread):
                    by_movie[pk][position] += count
                rows.append((pk, str(by_movie[pk])))  # A list of whole numbers prints as JSON.
            update_rows(Movie, ["spread"], rows)


def count_ratings(ratings: RatingQuerySet) -> None:
    """Add stored ratings to the spreads, as when an account is reinstated."""
    adjust_spreads(_tally(ratings))


def discount_ratings(ratings: RatingQuerySet) -> None:
    """Take ratings out of the spreads, before they are deleted or their account is suspended."""
    adjust_spreads((movie_id, stars, -count) for movie_id, stars, count in _tally(ratings))


def recount_spreads(movie_ids: Iterable[int] | None = None) -> None:
    """Count these films' spreads afresh, or every film's after an import was cut short."""
    pacer = TransactionPacer()
    for batch in batches(sorted(movie_ids or Movie.objects.values_list("id", flat=True)), 100):
        with pacer.atomic():
            movies = Movie.objects.filter(pk__in=batch)
            list(movies.order_by("id").select_for_update(no_key=True).values_list("id"))
            movies.update(spread=[])
            count_ratings(Rating.objects.filter(movie_id__in=batch))


def _tally(ratings: RatingQuerySet) -> Iterable[tuple[int, float, int]]:
    counted = ratings.trusted().filter(rough=False)
    return counted.order_by().values_list("movie_id", "stars").annotate(count=Count("*"))


def update_sort_keys() -> None:
    """Set popularity and acclaim. Both ignore a film's ratings while they are too few to be shown."""
    movies = list(Movie.objects.values_list("id", "spread", "fame", "popularity", "acclaim"))
    counts = [count if (count := sum(spread)) >= MIN_RATERS else 0 for _, spread, *_ in movies]
    expected, rows = _expected_counts([fame for _, _, fame, *_ in movies], counts), []
    for (pk, spread, fame, *old), count in zip(movies, counts, strict=True):
        stars = sum(map(mul, STAR_VALUES, spread))
        acclaim = (stars + PRIOR_RATINGS * PRIOR_STARS) / (count + PRIOR_RATINGS) if count else 0
        if (new := [max(count, expected[fame]) + fame, acclaim]) != old:
            rows.append((pk, *new))
    pacer = TransactionPacer()
    for batch in batches(rows):
        with pacer.atomic():
            update_rows(Movie, ["popularity", "acclaim"], batch)


def _expected_counts(fames: list[float], counts: list[int]) -> dict[float, int]:
    """Give the nth most famous film the count of the nth most rated. Equals take the lowest of theirs.

    So a famous film that came out after the site's raters left still stands among the well known.
    """
    ranked, expected = sorted(counts, reverse=True), {}
    for place, fame in enumerate(sorted(fames, reverse=True)):
        expected[fame] = ranked[place] if fame >= WELL_KNOWN else 0
    return expected
