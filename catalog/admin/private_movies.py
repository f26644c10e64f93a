"""The films that members have added for themselves, which staff can put in the catalogue."""

from django.contrib import admin, messages
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from catalog.admin.read_only import ReadOnlyAdmin
from catalog.models import Movie, MovieQuerySet, PrivateMovie
from catalog.movies.private import approve_movies

MOST_AT_ONCE = 200


@admin.register(PrivateMovie)
class PrivateMovieAdmin(ReadOnlyAdmin):
    """It doesn't say whose they are: approving a film needs no knowledge of who watched it."""

    actions = ["approve"]
    list_display = ["title", "year", "directors", "genres_named", "runtime", "imdb_id"]
    list_display_links = None
    fields = ["title", "year"]
    search_fields = ["title", "imdb_id"]
    ordering = ["title", "year", "id"]

    def get_queryset(self, request: HttpRequest) -> MovieQuerySet:
        return PrivateMovie.all_objects.filter(owner__isnull=False).order_by(*self.ordering)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Movie | None = None) -> bool:
        return request.user.has_perm("catalog.add_movie")

    @admin.display(description=_("directors"))
    def directors(self, movie: Movie) -> str:
        return ", ".join(movie.private_details["directors"])

    @admin.display(description=_("genres"))
    def genres_named(self, movie: Movie) -> str:
        return ", ".join(movie.genre_names)

    @admin.action(description=_("Approve: put the selected films in the catalogue"), permissions=["view"])
    def approve(self, request: HttpRequest, queryset: MovieQuerySet) -> None:
        if queryset.count() > MOST_AT_ONCE:
            text = _("Select up to %(limit)s films at a time.") % {"limit": MOST_AT_ONCE}
            self.message_user(request, text, messages.ERROR)
            return
        count = approve_movies(queryset)
        text = ngettext(
            "%(count)s film is now in the catalogue.", "%(count)s films are now in the catalogue.", count
        )
        self.message_user(request, text % {"count": count}, messages.SUCCESS)
