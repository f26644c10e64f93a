"""The film that an address or a request names."""

from django.contrib.auth.models import AnonymousUser
from django.shortcuts import get_object_or_404

from catalog.models import Movie
from recsite.accounts.models import User


def get_movie_or_404(user: User | AnonymousUser, movie_id: int) -> Movie:
    """A film that the user may not see is answered like one that doesn't exist."""
    return get_object_or_404(Movie.objects.visible_to(user), pk=movie_id)
