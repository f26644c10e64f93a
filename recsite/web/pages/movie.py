"""A film's own page."""

from urllib.parse import quote_plus

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from catalog.models import Credit, Movie, OutsideId
from catalog.movies.details import read_details
from catalog.movies.lookup import get_movie_or_404
from catalog.ratings.lists import read_marks
from recommender.feedback.corrections import member_corrections
from recommender.serving.explaining.bans import bans_on
from recommender.serving.picks import picks_for
from recommender.serving.similar import Similar, find_similar
from recommender.serving.viewer import Viewer
from recsite.web.pages.cards import Card
from recsite.web.pages.drawings import spread_bars

SIMILAR_MOVIES, LEADING_CAST = 12, 18
FEW_MORE = 6  # Too few names to be worth folding away
# A site's name, its address for a film's id, and its address for a search.
ELSEWHERE = {
    OutsideId.IMDB: ("IMDb", "https://www.imdb.com/title/", "https://www.imdb.com/find/?q="),
    OutsideId.TMDB: ("TMDB", "https://www.themoviedb.org/movie/", "https://www.themoviedb.org/search?query="),
}
# What a page calls each fact that it shows.
FACTS = {
    "year": _("year"),
    "runtime": _("length"),
    "language": _("language"),
    "minimum_age": _("minimum age"),
    "genres": _("genres"),
    "directors": _("directors"),
    "cast": _("cast"),
    "leads": _("leading parts"),
    "plot": _("premise"),
    "keywords": _("keywords"),
    "series": _("series"),
    "korean_title": _("Korean title"),
}


@require_safe
def movie(request: HttpRequest, pk: int) -> HttpResponse:
    movie, viewer = get_movie_or_404(request.user, pk), Viewer(request.user, averages=False)
    if movie.pk != pk:
        return redirect(movie, permanent=True)
    similar = find_similar(viewer, movie, limit=SIMILAR_MOVIES)
    marks = read_marks(request.user, [pk, *(other.movie.pk for other in similar)])
    details = read_details(movie, short_cast=LEADING_CAST)
    cast = [part for part in details.parts if part.role == Credit.Role.ACTOR]
    if len(cast) > LEADING_CAST:  # Long casts come in alphabetical order, which would bury their stars.
        cast.sort(key=lambda part: (part.billing is None, -part.credits))
    leading = LEADING_CAST if len(cast) > LEADING_CAST + FEW_MORE else len(cast)
    context = {
        "movie": movie,
        "viewer": viewer,
        "card": Card(movie, marks[pk]),
        "bans": member_corrections(request.user, among=bans_on(viewer, [movie])[pk]),
        "pick": picks_for(viewer, [movie])[0] if viewer.is_personal else None,
        "directors": [part.person for part in details.parts if part.role == Credit.Role.DIRECTOR],
        "cast": [part.person for part in cast[:leading]],
        "more_cast": [part.person for part in cast[leading:]],
        "details": details,
        "bars": tuple(spread_bars(movie.public_spread or [])),
        "labelled": [words for name, words in FACTS.items() if name in movie.labelled_fields],
        "links": _links(movie, movie.private_details["ids"] if movie.is_private else details.outside_ids),
        "similar": [Card(other.movie, marks[other.movie.pk], note=_in_common(other)) for other in similar],
    }
    return render(request, "pages/movie.html", context)


def _in_common(other: Similar) -> str:
    shared = [feature.name for feature in other.shared[:3]] + [gettext("an audience")] * other.same_audience
    return gettext("Shares %(shared)s") % {"shared": ", ".join(shared)} if shared else ""


def _links(movie: Movie, ids: dict[str, str]) -> list[tuple[str, str]]:
    return [
        (name, page + quote_plus(ids[source]))
        if source in ids
        else (gettext("Search %(name)s") % {"name": name}, search + quote_plus(movie.title))
        for source, (name, page, search) in ELSEWHERE.items()
    ]
