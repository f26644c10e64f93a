"""Keeping a film's row in step with the rows around it."""

import json
from collections import defaultdict
from collections.abc import Iterable

from django.db import transaction
from django.db.models import F
from django.db.models.lookups import Exact

from catalog.models import Movie, OutsideId
from recsite.core.batches import batches
from recsite.core.database.bulk import update_rows


def refresh_movies(movie_ids: Iterable[int]) -> None:
    """Call after changing films, or their genres, credits, other titles or outside ids.

    It copies genre names and the IMDb id into each film's row, and marks the film as changed, which
    is how search and the live model come to know of it before the next training.
    """
    for batch in batches(sorted(set(movie_ids))):
        with transaction.atomic():
            genres = defaultdict(list)
            links = Movie.genres.through.objects.filter(movie_id__in=batch)
            for movie_id, name in links.values_list("movie_id", "genre__name"):
                genres[movie_id].append(name)
            outside = OutsideId.objects.filter(movie_id__in=batch, source=OutsideId.IMDB)
            # A film that gains a second id, as in a merge, goes on showing the one it had.
            shown_last = outside.order_by(Exact(F("value"), F("movie__imdb_id")), "-id")
            imdb_ids = dict(shown_last.values_list("movie_id", "value"))
            rows = ((pk, json.dumps(sorted(genres[pk])), imdb_ids.get(pk, "")) for pk in batch)
            update_rows(Movie, ["genre_names", "imdb_id"], rows)
            Movie.objects.filter(pk__in=batch).mark_changed()
