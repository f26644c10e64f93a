"""Posters from TMDB, whose terms allow them to be kept for six months, and only by those who have a token."""

import re
from collections.abc import Mapping
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from catalog.models import LookUp, Movie, MovieQuerySet, OutsideId
from catalog.movies.records import POSTER_PATH
from catalog.movies.refreshing import refresh_movies
from recsite.core.batches import batches
from recsite.core.database.bulk import TransactionPacer

ASK_AGAIN_AFTER, LONGEST_KEPT = timedelta(days=150), timedelta(days=180)


def open_to_posters() -> MovieQuerySet:
    return Movie.objects.exclude(edited_fields__icontains="poster_path")


def poster_request(ids: Mapping[str, str]) -> str:
    """The IMDb id comes first: the TMDB ids of data sets are often stale, or those of a series."""
    if OutsideId.IMDB in ids:
        return f"/find/{ids[OutsideId.IMDB]}?external_source=imdb_id"
    return f"/movie/{ids[OutsideId.TMDB]}"


@transaction.atomic
def store_posters(answers: Mapping[int, dict | None]) -> int:
    """Take TMDB's answers by movie id, and tell how many posters changed. A film that has gone loses its."""
    changed = []
    for pk, answer in answers.items():
        found = (answer or {}).get("movie_results", [answer])
        path = str(found[0].get("poster_path")) if found and found[0] else ""
        path = path if re.fullmatch(POSTER_PATH, path) else ""
        if open_to_posters().filter(pk=pk).exclude(poster_path=path).update(poster_path=path):
            changed.append(pk)
    refresh_movies(changed)
    return len(changed)


def drop_lapsed_posters(*, token_is_void: bool = False) -> None:
    """Forget all posters once the token has gone, and otherwise those that could not be renewed in time."""
    asked = LookUp.objects.filter(key__startswith="posters:")
    if settings.TMDB_TOKEN and not token_is_void:
        asked.filter(due_at__lt=timezone.now() - (LONGEST_KEPT - ASK_AGAIN_AFTER)).delete()
    else:
        asked.delete()
    held = list(open_to_posters().exclude(poster_path="").values_list("id", flat=True))
    fresh, pacer = set(asked.values_list("key", flat=True)) if held else set(), TransactionPacer()
    for batch in batches((pk for pk in held if f"posters:{pk}" not in fresh), 2000):
        with pacer.atomic():
            Movie.objects.filter(pk__in=batch).update(poster_path="")
            refresh_movies(batch)
