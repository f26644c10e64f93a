"""The film that an address or a request names."""

from django.contrib.auth.models import AnonymousUser
from django.shortcuts import get_object_or_404

from catalog.models import FormerId, Movie
from recsite.accounts.models import User


def get_movie_or_404(user: User | AnonymousUser, movie_id: int) -> Movie:
    """A film that the user may not see is answered like one that doesn't exist.

    The id of a merged film gives the film that was kept.
    """
    movies = Movie.objects.visible_to(user)
    try:
        return movies.get(pk=movie_id)
    except Movie.DoesNotExist:
        return get_object_or_404(movies, pk__in=FormerId.objects.filter(pk=movie_id).values("movie"))
