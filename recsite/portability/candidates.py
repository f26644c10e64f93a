"""The films from which a member chooses the one that they mean, with what tells namesakes apart."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Count, F

from catalog.models import Credit, Movie
from catalog.search.browse import browse_movies, movies_in_order
from catalog.sources.tables import clean_text
from recsite.accounts.models import User

MOST_CANDIDATES = 12  # The rest are found by searching.
MOST_NAMES = 3


def describe_candidates(user: User, movie_ids: Iterable[int]) -> list[Movie]:
    """Fetch films in the order given, each with the names of its `directors` and `leads`."""
    movies = movies_in_order(dict.fromkeys(movie_ids), user)
    # Where the billing is unknown, the busiest actors are the likeliest to be remembered.
    credits = (
        Credit.objects.filter(movie__in=movies)
        .annotate(parts=Count("person__credits"))
        .order_by(F("billing").asc(nulls_last=True), "-parts", "id")
    )
    names = defaultdict(list)
    for credit in credits.select_related("person"):
        names[credit.movie_id, credit.role].append(credit.person.local_name)
    for movie in movies:
        directors = (
            movie.private_details["directors"] if movie.is_private else names[movie.pk, Credit.Role.DIRECTOR]
        )
        vars(movie).update(
            directors=directors[:MOST_NAMES], leads=names[movie.pk, Credit.Role.ACTOR][:MOST_NAMES]
        )
    return movies


def search_candidates(user: User, typed: str, likely: Sequence[int]) -> tuple[str, list[Movie]]:
    """Give the search as it was run, and the likely films followed by those that it finds."""
    search = clean_text(typed)[:200]
    found = browse_movies(search=search, limit=MOST_CANDIDATES, user=user) if search else []
    return search, describe_candidates(user, [*likely, *(movie.pk for movie in found)])[:MOST_CANDIDATES]
