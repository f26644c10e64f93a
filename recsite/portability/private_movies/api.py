from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.request import Request

from catalog.api.cards import MovieCardJson, movie_cards
from catalog.models import FIRST_YEAR, LAST_YEAR, OutsideId
from catalog.movies.lookup import get_movie_or_404
from catalog.movies.private import (
    MOST_DIRECTORS,
    LikelyMoviesError,
    add_private_movie,
    delete_private_movie,
    merge_private_movie,
    private_movies,
)
from catalog.movies.records import MAX_LABEL, MAX_NAME, MAX_RUNTIME, MAX_TITLE, MovieRecord
from catalog.sources.sheet import MAX_GENRES
from recsite.accounts.api.views import MemberView
from recsite.core.api.endpoints import endpoint
from recsite.core.api.errors import Conflict
from recsite.core.api.fields import Flag, Id, Pattern, Text, WholeNumber
from recsite.core.api.paging import NumberedPageQuery, Page, page_of_rows


class NewPrivateMovie(serializers.Serializer):
    title = Text(max_length=MAX_TITLE)
    year = WholeNumber(min_value=FIRST_YEAR, max_value=LAST_YEAR)
    imdb_id = Pattern(r"^tt[0-9]{7,10}$", required=False)
    tmdb_id = Pattern(r"^[1-9][0-9]{0,9}$", required=False)
    directors = serializers.ListField(
        child=Text(max_length=MAX_NAME), max_length=MOST_DIRECTORS, required=False
    )
    genres = serializers.ListField(
        child=Text(max_length=MAX_LABEL),
        max_length=MAX_GENRES,
        required=False,
        help_text="Names from `filters/`. Others are left out.",
    )
    runtime = WholeNumber(min_value=1, max_value=MAX_RUNTIME, required=False)
    anyway = Flag(default=False, help_text="It is none of the films that a 409 named.")


class PrivateMovieMerge(serializers.Serializer):
    movie_id = Id(help_text="The catalogue's film.")


class PrivateMoviesView(MemberView):
    @endpoint(query=NumberedPageQuery)
    def get(self, request: Request, query: dict[str, Any]) -> Page[MovieCardJson]:
        """List the films that only this member can see, newest first."""
        page = page_of_rows(request, query, private_movies(self.member), lambda movie: movie)
        return {"results": movie_cards(request, page["results"]), "next": page["next"]}

    @endpoint(body=NewPrivateMovie, status=201, errors=(409,))
    def post(self, request: Request, body: dict[str, Any]) -> MovieCardJson:
        """Add a film that the catalogue lacks, for this member alone.

        It is rated and listed like any other. When the catalogue gains the film, the two merge and this id
        leads to it. Adding the same film again gives the same one. A 409 names films that it may be.
        """
        record = MovieRecord(
            body["title"],
            body["year"],
            {OutsideId.IMDB: body.get("imdb_id", ""), OutsideId.TMDB: body.get("tmdb_id", "")},
            genres=body.get("genres", []),
            directors=body.get("directors", []),
            runtime=body.get("runtime"),
        )
        try:
            movie = add_private_movie(user=self.member, record=record, anyway=body["anyway"])
        except LikelyMoviesError as likely:
            message = _("The catalogue may already have this film. See the films with these ids: %(ids)s.")
            raise Conflict(message % {"ids": ", ".join(map(str, likely.movie_ids))}) from None
        return movie_cards(request, [movie])[0]


class PrivateMovieView(MemberView):
    @endpoint()
    def delete(self, request: Request, private_movie_id: int) -> None:
        """Delete one of the member's own films, with their rating of it."""
        movie = get_object_or_404(private_movies(self.member), pk=private_movie_id)
        delete_private_movie(user=self.member, movie=movie)


class PrivateMovieMergeView(MemberView):
    @endpoint(body=PrivateMovieMerge)
    def post(self, request: Request, private_movie_id: int, body: dict[str, Any]) -> MovieCardJson:
        """Say that one of the member's own films is a film of the catalogue, which takes over its marks."""
        movie = get_object_or_404(private_movies(self.member), pk=private_movie_id)
        real = get_movie_or_404(self.member, body["movie_id"])
        merge_private_movie(movie=movie, into=real)
        real.refresh_from_db()
        return movie_cards(request, [real])[0]
