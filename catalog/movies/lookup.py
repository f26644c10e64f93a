"""The film that an address or a request names."""

from django.contrib.auth.models import AnonymousUser
from django.shortcuts import get_object_or_404

from catalog.models import FormerId, Movie
from catalog.search.browse import movies_in_order
from recsite.accounts.models import User


def get_movie_or_404(user: User | AnonymousUser, movie_id: int) -> Movie:
    """A film that the user may not see is answered like one that doesn't exist.

    The id of a merged film gives the film that was kept.
    """
    if found := movies_in_order([movie_id], user):
        return found[0]
    kept = FormerId.objects.filter(pk=movie_id).values("movie")
    return get_object_or_404(Movie.objects.visible_to(user), pk__in=kept)
