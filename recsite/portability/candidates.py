"""The films from which a member chooses the one that they mean, with what tells namesakes apart."""

from collections.abc import Iterable, Sequence

from django.db.models import Prefetch, prefetch_related_objects

from catalog.models import Credit, Movie
from catalog.search.browse import browse_movies, movies_in_order
from catalog.sources.tables import clean_text
from recsite.accounts.models import User

MOST_CANDIDATES = 12  # The rest are found by searching.


def describe_candidates(user: User, movie_ids: Iterable[int]) -> list[Movie]:
    """Fetch films in the order given, each with its `directing` and `acting` credits."""
    movies = movies_in_order(dict.fromkeys(movie_ids), user)
    credits = Credit.objects.select_related("person").in_billing_order()
    prefetch_related_objects(
        movies,
        Prefetch("credits", credits.filter(role=Credit.Role.DIRECTOR), to_attr="directing"),
        Prefetch("credits", credits.filter(role=Credit.Role.ACTOR), to_attr="acting"),
    )
    return movies


def search_candidates(user: User, typed: str, likely: Sequence[int]) -> tuple[str, list[Movie]]:
    """Give the search as it was run, and the likely films followed by those that it finds."""
    search = clean_text(typed)[:200]
    found = browse_movies(search=search, limit=MOST_CANDIDATES, user=user) if search else []
    return search, describe_candidates(user, [*likely, *(movie.pk for movie in found)])[:MOST_CANDIDATES]
