"""People and genres. Changing one changes the films that have it."""

from typing import Any

from django.contrib import admin
from django.db import transaction
from django.db.models import QuerySet
from django.forms import ModelForm
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html_join
from django.utils.translation import gettext, gettext_lazy

from catalog.admin.forms import GenreForm, PersonForm
from catalog.admin.large import LargeAdmin
from catalog.models import Genre, Movie, Person
from catalog.movies.editing import record_edit
from catalog.movies.refreshing import refresh_movies
from catalog.signals import genre_renamed


class NameAdmin(LargeAdmin):
    search_fields = ["name"]
    ordering = ["name"]
    movie_lookup: str  # From a film to this model.
    movie_fields: list[str]

    def movie_ids(self, rows: Any) -> list[int]:
        return list(Movie.objects.filter(**{f"{self.movie_lookup}__in": rows}).values_list("id", flat=True))

    def save_model(self, request: HttpRequest, obj: Any, form: ModelForm, change: bool) -> None:
        obj.save()
        refresh_movies(self.movie_ids([obj]))

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.delete_queryset(request, self.model.objects.filter(pk=obj.pk))

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        movie_ids = self.movie_ids(queryset)
        queryset.delete()
        record_edit(movie_ids=movie_ids, fields=self.movie_fields)


@admin.register(Person)
class PersonAdmin(NameAdmin):
    form = PersonForm
    movie_lookup, movie_fields = "credits__person", ["cast", "directors"]
    readonly_fields = ["films"]

    @admin.display(description=gettext_lazy("films"))
    def films(self, person: Person) -> str:
        credits = person.credits.select_related("movie").order_by("-movie__year") if person.pk else []
        rows = (
            (
                reverse("admin:catalog_movie_change", args=[credit.movie_id]),
                credit.movie,
                credit.get_role_display().lower(),
                (" " + gettext("(model-labelled)")) * credit.movie.credits_model_labelled,
            )
            for credit in credits
        )
        return format_html_join("", '<div><a href="{}">{}</a>, {}{}</div>', rows)


@admin.register(Genre)
class GenreAdmin(NameAdmin):
    form = GenreForm
    movie_lookup, movie_fields = "genres", ["genres"]
    list_display = ["name", "slug"]
    prepopulated_fields = {"slug": ["name"]}

    def save_model(self, request: HttpRequest, obj: Genre, form: ModelForm, change: bool) -> None:
        if change:
            genre_renamed.send(Genre, old=Genre.objects.get(pk=obj.pk), new=obj)
        super().save_model(request, obj, form, change)
