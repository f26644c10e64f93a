from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from catalog.covers.drawing import cover_version, draw_cover
from catalog.models import Movie

YEAR = 365 * 24 * 60 * 60


@require_safe
@cache_control(private=True, max_age=YEAR, immutable=True)  # Private: the site may be behind sign-in.
def cover(request: HttpRequest, pk: int) -> HttpResponse:
    fields = ("title", "year", "genre_names")
    movie = Movie.objects.only(*fields).filter(pk=pk).first()
    # Who is asking costs two more queries. Whoever has the version has been shown all that a cover tells.
    if movie is None or request.GET.get("v") != cover_version(movie):
        movie = get_object_or_404(Movie.objects.visible_to(request.user).only(*fields), pk=pk)
    return HttpResponse(draw_cover(movie), content_type="image/svg+xml")
