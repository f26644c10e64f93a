"""The files in which a member takes their data out."""

from __future__ import annotations

import csv
import io
import json
import zipfile
from collections.abc import Callable
from dataclasses import dataclass

from django.http import HttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from catalog.models import OutsideId
from recsite.accounts.models import User
from recsite.core.spreadsheets import as_text
from recsite.portability.archive import build_archive, describe_movies, write_time

LETTERBOXD_BYTES = 1_000_000  # The most that its importer takes in one file


@dataclass(frozen=True)
class Export:
    file_name: str
    media_type: str
    content: str | bytes


def _ratings_csv(user: User, header: list[str], id_sources: list[str], *, quote: str = '"') -> str:
    """Write real ratings, oldest first. A quick like or dislike has no stars to write."""
    ratings = list(user.ratings.filter(rough=False).values_list("rated_at", "movie_id", "stars"))
    movies = describe_movies(movie_id for _, movie_id, _ in ratings)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    for rated_at, movie_id, stars in sorted(ratings, key=lambda rating: (rating[0] is not None, rating)):
        movie = movies[movie_id]
        ids = [as_text(movie["ids"].get(source, "")) for source in id_sources]
        title = as_text(" ".join(movie["title"].splitlines()).replace('"', quote))
        writer.writerow([*ids, title, movie["year"], stars, rated_at and timezone.localdate(rated_at)])
    return text.getvalue()


def _own_csv(user: User) -> Export:
    text = _ratings_csv(user, ["imdb_id", "title", "year", "rating", "rated_on"], [OutsideId.IMDB])
    return Export("recsite-ratings.csv", "text/csv; charset=utf-8", text)


def _letterboxd_csv(user: User) -> Export:
    header = ["imdbID", "tmdbID", "Title", "Year", "Rating", "WatchedDate"]
    # Its importer wants a backslash before a quote where CSV doubles it. An apostrophe suits both.
    text = _ratings_csv(user, header, [OutsideId.IMDB, OutsideId.TMDB], quote="'")
    if len(parts := _split_csv(text.encode(), LETTERBOXD_BYTES)) == 1:
        return Export("recsite-for-letterboxd.csv", "text/csv; charset=utf-8", text)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, part in enumerate(parts, 1):
            archive.writestr(f"recsite-for-letterboxd-{number}.csv", bytes(part))
    return Export("recsite-for-letterboxd.zip", "application/zip", packed.getvalue())


def _split_csv(table: bytes, limit: int) -> list[bytearray]:
    """Give each part the header. No row here takes more than one line."""
    header, *lines = table.splitlines(keepends=True)
    parts = [bytearray(header)]
    for line in lines:
        if len(parts[-1]) + len(line) > limit:
            parts.append(bytearray(header))
        parts[-1] += line
    return parts


def _json(user: User) -> Export:
    text = json.dumps(build_archive(user), ensure_ascii=False, default=write_time) + "\n"
    return Export("recsite-everything.json", "application/json; charset=utf-8", text)


EXPORTS: dict[str, Callable[[User], Export]] = {"csv": _own_csv, "letterboxd": _letterboxd_csv, "json": _json}


def download(user: User, format: str) -> HttpResponse:
    export = EXPORTS[format](user)
    headers = {
        "Content-Disposition": content_disposition_header(True, export.file_name),
        "Cache-Control": "no-store",
    }
    return HttpResponse(export.content, export.media_type, headers=headers)
