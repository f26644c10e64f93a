from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import translation
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from catalog.covers.drawing import cover_version, draw_cover
from catalog.models import Movie

YEAR = 365 * 24 * 60 * 60


@require_safe
@cache_control(private=True, max_age=YEAR, immutable=True)  # Private: the site may be behind sign-in.
def cover(request: HttpRequest, pk: int) -> HttpResponse:
    fields = ("title", "korean_title", "year", "genre_names")
    movie = Movie.objects.only(*fields).filter(pk=pk).first()
    # Who is asking costs two more queries. Whoever has the version has been shown all that a cover tells.
    language = movie and _language_of(movie, request.GET.get("v"))
    if movie is None or language is None:
        movie = get_object_or_404(Movie.objects.visible_to(request.user).only(*fields), pk=pk)
    with translation.override(language or translation.get_language()):
        return HttpResponse(draw_cover(movie), content_type="image/svg+xml")


def _language_of(movie: Movie, version: str | None) -> str | None:
    """A version sums up the title on the cover, so it tells the language of the page that asked."""
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            if version == cover_version(movie):
                return language
    return None
