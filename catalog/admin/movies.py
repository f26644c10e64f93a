"""Films in the admin: editing, merging, and the page that brings more in."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet, URLField
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext, gettext_lazy

from catalog.admin import online, updates
from catalog.admin.forms import ID_FORMS, MovieForm, OutsideIdForm
from catalog.admin.large import LargeAdmin
from catalog.models import Movie, OtherTitle, OutsideId
from catalog.movies.credits import ROLES
from catalog.movies.editing import delete_movies, record_edit, set_credits
from catalog.movies.merging import merge_movies

MAX_MERGED = 20


class OtherTitleInline(admin.TabularInline):
    model = OtherTitle
    extra = 0


class OutsideIdInline(admin.TabularInline):
    model = OutsideId
    form = OutsideIdForm
    extra = 0

    def get_queryset(self, request: HttpRequest) -> QuerySet[OutsideId]:
        """Leave out data sets' own ids, which their imports keep."""
        return super().get_queryset(request).filter(source__in=ID_FORMS)


class LabelledFilter(admin.SimpleListFilter):
    title, parameter_name = gettext_lazy("source of facts"), "labelled"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", gettext("Partly model-labelled"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Movie]) -> QuerySet[Movie]:
        return queryset.exclude(labelled_fields=[]) if self.value() else queryset


@admin.register(Movie)
class MovieAdmin(LargeAdmin):
    form = MovieForm
    formfield_overrides = {URLField: {"assume_scheme": "https"}}
    inlines = [OtherTitleInline, OutsideIdInline]
    actions = ["merge"]
    list_display = ["title", "year", "genre_list", "imdb_id", "ratings", "labelled"]
    list_filter = [LabelledFilter, "genres"]
    ordering = ["-popularity", "id"]
    search_fields = ["title"]
    search_help_text = gettext_lazy("Words of a title or other title, or an outside id.")
    filter_horizontal = ["genres"]
    readonly_fields = ["ratings", "model_labelled", "edited_by_staff"]
    fieldsets = [
        (None, {"fields": ["title", "korean_title", "year", "is_namesake", "runtime", "language", "genres"]}),
        (
            gettext_lazy("Story"),
            {"fields": ["plot", "plot_url", "keywords", "minimum_age", "series", "series_part"]},
        ),
        (gettext_lazy("Credits"), {"fields": ["directors", "cast"]}),
        (
            gettext_lazy("On this site"),
            {"fields": ["poster_path", "fame", "reputation", "ratings", "model_labelled", "edited_by_staff"]},
        ),
    ]

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        return [
            path("more/", view(updates.more_films), name="catalog_more_films"),
            path("look-up/", view(online.look_up), name="catalog_look_up"),
            path("update/", view(online.change_update), name="catalog_update"),
            path("update/progress/", view(online.show_progress), name="catalog_update_progress"),
            *super().get_urls(),
        ]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Movie], search_term: str
    ) -> tuple[QuerySet[Movie], bool]:
        by_title, _ = super().get_search_results(request, queryset, search_term)
        if not (term := search_term.strip()):
            return by_title, False
        others = OtherTitle.objects.filter(title__icontains=term).values("movie")
        ids = OutsideId.objects.filter(source__in=ID_FORMS, value=term).values("movie")
        return by_title | queryset.filter(Q(pk__in=others) | Q(pk__in=ids)), False

    @admin.display(description=gettext_lazy("genres"))
    def genre_list(self, movie: Movie) -> str:
        return ", ".join(movie.local_genres)

    @admin.display(description=gettext_lazy("ratings"), ordering="popularity")
    def ratings(self, movie: Movie) -> str:
        url = reverse("admin:catalog_rating_changelist", query={"movie__id__exact": movie.pk})
        return format_html('<a href="{}">{}</a>', url, f"{sum(movie.spread):,}") if movie.pk else "0"

    @admin.display(description=gettext_lazy("credits"))
    def labelled(self, movie: Movie) -> str:
        return gettext("Model-labelled") if movie.credits_model_labelled else ""

    @admin.display(description=gettext_lazy("Recalled by a language model"))
    def model_labelled(self, movie: Movie) -> str:
        return ", ".join(movie.labelled_fields).replace("_", " ").capitalize() or gettext("Nothing.")

    @admin.display(description=gettext_lazy("Set by staff"))
    def edited_by_staff(self, movie: Movie) -> str:
        names = ", ".join(name.replace("_", " ") for name in movie.edited_fields)
        return (
            gettext("%(names)s. Automatic sources leave these alone.") % {"names": names.capitalize()}
            if names
            else gettext("Nothing.")
        )

    def save_model(self, request: HttpRequest, obj: Movie, form: ModelForm, change: bool) -> None:
        # Saving every column would undo what a rating or an update wrote since this request read them.
        columns = {field.name for field in Movie._meta.concrete_fields}
        obj.save(update_fields=columns.intersection(form.changed_data) if change else None)

    def save_related(self, request: HttpRequest, form: ModelForm, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        for field in ROLES.keys() & form.changed_data:
            set_credits(movie=form.instance, field=field, names=form.cleaned_data[field])
        # Adding an id or title doesn't forbid more; taking one away or changing it does.
        corrected = [f.prefix for f in formsets if f.deleted_objects or f.changed_objects]
        edited = {*form.changed_data, *corrected} - {"is_namesake"}
        record_edit(movie_ids=[form.instance.pk], fields=edited)

    def delete_model(self, request: HttpRequest, obj: Movie) -> None:
        delete_movies(Movie.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Movie]) -> None:
        delete_movies(queryset)

    def has_merge_permission(self, request: HttpRequest) -> bool:
        return self.has_change_permission(request) and self.has_delete_permission(request)

    @admin.action(description=gettext_lazy("Merge the selected duplicates"), permissions=["merge"])
    def merge(self, request: HttpRequest, queryset: QuerySet[Movie]) -> HttpResponse | None:
        movies = {str(movie.pk): movie for movie in queryset[: MAX_MERGED + 1]}
        if not 2 <= len(movies) <= MAX_MERGED:
            self.message_user(
                request,
                gettext("Select 2 to %(limit)s films to merge.") % {"limit": MAX_MERGED},
                messages.ERROR,
            )
            return None
        if request.POST.get("keep") not in movies:
            context = updates.page_context(request, gettext("Merge duplicates")) | {"movies": movies.values()}
            return TemplateResponse(request, "admin/catalog/movie/merge.html", context)
        keep = movies.pop(request.POST["keep"])
        merged = ", ".join(map(str, movies.values()))
        try:
            merge_movies(keep=keep, duplicates=list(movies.values()))
        except ValidationError as error:
            self.message_user(request, error.messages[0], messages.ERROR)
            return None
        self.log_change(request, keep, f"Merged {merged} into it.")
        self.message_user(
            request,
            gettext("Merged %(merged)s into %(keep)s.") % {"merged": merged, "keep": keep},
            messages.SUCCESS,
        )
        return redirect("admin:catalog_movie_changelist")
