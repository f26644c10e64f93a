"""Lists of films to browse and search."""

from collections.abc import Iterable
from functools import cache, lru_cache

from django.contrib.auth.models import AnonymousUser
from django.db.models import F, TextChoices
from django.utils.translation import gettext_lazy

from catalog.models import Movie, MovieQuerySet
from catalog.search.descriptions import LikeProbabilities
from catalog.search.filters import MovieFilter
from catalog.search.names import search_in_stages
from recsite.accounts.models import User, age_limit
from recsite.core.database.plain_reads import Prepared

MAX_MATCHES = 5_000  # A search that matches more, such as one letter, keeps the best.


class MovieSort(TextChoices):
    POPULARITY = "popularity", gettext_lazy("Most popular")
    RATING = "rating", gettext_lazy("Best rated")
    NEWEST = "-year", gettext_lazy("Newest")
    OLDEST = "year", gettext_lazy("Oldest")


_MOVIE_ORDER = {
    MovieSort.POPULARITY: [],
    MovieSort.RATING: [F("acclaim").desc()],
    MovieSort.NEWEST: [F("year").desc(nulls_last=True)],
    MovieSort.OLDEST: [F("year").asc(nulls_last=True)],
}


def browse_movies(
    *,
    search: str = "",
    filters: MovieFilter | None = None,
    sort: str = "",
    offset: int = 0,
    limit: int,
    user: User | AnonymousUser | None = None,
    taste: LikeProbabilities | None = None,
) -> list[Movie]:
    """Give one slice of a list. Without a sort, it is best match first, or else most popular first."""
    filters = filters or MovieFilter()
    if not search.strip() and filters.ids is None:
        return _prepare_slice(*_identify(user), filters, sort, offset, limit).read()
    movies = filters.movies(user)
    if search.strip():
        matches: list[int] = []
        stages = search_in_stages(search, user=user, taste=None if sort else taste)
        if not sort and not filters and not offset:  # Most searches end here, after one query.
            while len(matches) < limit and (stage := next(stages, None)) is not None:
                matches += stage[:MAX_MATCHES].tolist()
            if len(found := movies_in_order(matches[:limit], user)) == len(matches[:limit]):
                return found
        matches = [*matches, *(pk for stage in stages for pk in stage[:MAX_MATCHES].tolist())][:MAX_MATCHES]
        movies = movies.filter(pk__in=matches)
        if not sort:
            passing = set(movies.values_list("id", flat=True))
            return movies_in_order([pk for pk in matches if pk in passing][offset : offset + limit], user)
    return list(_slice(movies, sort, offset, limit))


def movies_in_order(
    movie_ids: Iterable[int], user: User | AnonymousUser | None = None, *, vetted: bool = False
) -> list[Movie]:
    """Fetch films in the order given, without any that are gone or that the user may not see.

    With `vetted`, the caller has settled who may see them, so private films come too.
    """
    ids, movies = list(movie_ids), _prepare_all() if vetted else _prepare_visible(*_identify(user))
    found = {movie.pk: movie for movie in movies.among(ids)}
    return [found[pk] for pk in ids if pk in found]


def _slice(movies: MovieQuerySet, sort: str, offset: int, limit: int) -> MovieQuerySet:
    order = _MOVIE_ORDER[MovieSort(sort or MovieSort.POPULARITY)]
    return movies.order_by(*order, "-popularity", "id")[offset : offset + limit]


def _identify(user: User | AnonymousUser | None) -> tuple[int | None, int | None]:
    """Give all that decides which films someone may see. The user itself could hold on to its request."""
    return user.pk if user else None, age_limit(user)


@cache
def _prepare_all() -> Prepared[Movie]:
    return Prepared(Movie.all_objects.all())


@lru_cache(maxsize=256)
def _prepare_visible(user_id: int | None, age: int | None) -> Prepared[Movie]:
    return Prepared(Movie.objects.visible_to(User(user_id, age=age) if user_id else None))


@lru_cache(maxsize=256)
def _prepare_slice(
    user_id: int | None, age: int | None, filters: MovieFilter, sort: str, offset: int, limit: int
) -> Prepared[Movie]:
    return Prepared(_slice(filters.movies(User(user_id, age=age) if user_id else None), sort, offset, limit))
