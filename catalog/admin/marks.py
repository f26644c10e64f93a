"""Ratings, watchlists, hidden films and tags: the tables that grow with the members."""

from collections import defaultdict
from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import Q, QuerySet
from django.forms import ModelForm
from django.http import HttpRequest
from django.utils.translation import gettext, gettext_lazy

from catalog.admin.large import COUNT_LIMIT, CappedPaginator, LargeAdmin
from catalog.models import HiddenMovie, Movie, Rating, Tag, WatchlistEntry
from catalog.ratings.writing import RatingChange, lock_ratings, rate_movie, write_changes
from recsite.accounts.models import User
from recsite.core.languages.text import lazy_format


class MarkAdmin(LargeAdmin):
    """Newest first and never sorted otherwise, so that every page is read from an index."""

    paginator = CappedPaginator
    ordering = ["-id"]
    sortable_by = []
    raw_id_fields = ["user", "movie"]
    search_fields = ["user__username"]
    search_help_text = lazy_format(
        gettext_lazy("A whole username, film title or IMDb id. Lists stop at %(count_limit)s rows."),
        {"count_limit": f"{COUNT_LIMIT:,}"},
    )
    list_select_related = []

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        # With joins, a search would fetch the user and film of every row found before it sorts them.
        return super().get_queryset(request).prefetch_related("user", "movie")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        if not (term := search_term.strip()):
            return queryset, False
        users = (User.objects.filter(username__iexact=term) | User.objects.named(term)).values_list(
            "id", flat=True
        )
        movies = Movie.objects.filter(Q(title__iexact=term) | Q(imdb_id=term)).values_list("id", flat=True)
        return queryset.filter(Q(user_id__in=list(users)) | Q(movie_id__in=list(movies))), False

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [*self.readonly_fields, *(["user", "movie"] if obj else [])]

    def response_action(
        self, request: HttpRequest, queryset: QuerySet[Any], *args: Any, **kwargs: Any
    ) -> Any:
        # "Select all 10,000" would otherwise act on the millions that the list did not count.
        if request.POST.get("select_across") == "1" and queryset.order_by()[COUNT_LIMIT:].exists():
            self.message_user(
                request,
                gettext("That is more than %(count_limit)s rows. Search first.")
                % {"count_limit": f"{COUNT_LIMIT:,}"},
                messages.ERROR,
            )
            return None
        return super().response_action(request, queryset, *args, **kwargs)


@admin.register(Rating)
class RatingAdmin(MarkAdmin):
    list_display = ["id", "user", "movie", "opinion", "rated_at", "source"]
    fields = ["user", "movie", "stars", "rough", "rated_at", "source"]
    readonly_fields = ["rough", "rated_at", "source"]

    @admin.display(description=gettext_lazy("opinion"))
    def opinion(self, rating: Rating) -> str:
        if not rating.rough:
            return f"{rating.stars:g} ★"
        return gettext("quick like") if rating.verdict == "like" else gettext("quick dislike")

    def save_model(self, request: HttpRequest, obj: Rating, form: ModelForm, change: bool) -> None:
        if form.has_changed():
            rate_movie(user=obj.user, movie=obj.movie, stars=obj.stars)
            obj.pk = obj.user.ratings.get(movie=obj.movie).pk

    def delete_model(self, request: HttpRequest, obj: Rating) -> None:
        self.delete_queryset(request, Rating.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Rating]) -> None:
        by_user = defaultdict(list)
        for user_id, movie_id in queryset.values_list("user_id", "movie_id"):
            by_user[user_id].append(movie_id)
        for user_id, movie_ids in by_user.items():
            with transaction.atomic():
                user = User(pk=user_id)
                stored = lock_ratings(user, movie_ids)
                write_changes(
                    user, [RatingChange(movie_id, value, None) for movie_id, value in stored.items()]
                )


@admin.register(WatchlistEntry)
class WatchlistAdmin(MarkAdmin):
    list_display = ["id", "user", "movie", "added_at"]


@admin.register(HiddenMovie)
class HiddenMovieAdmin(MarkAdmin):
    list_display = ["id", "user", "movie", "reason", "hidden_at"]


@admin.register(Tag)
class TagAdmin(MarkAdmin):
    list_display = ["text", "movie", "user", "tagged_at"]
    search_help_text = lazy_format(
        gettext_lazy("A whole tag, username, film title or IMDb id. Lists stop at %(count_limit)s rows."),
        {"count_limit": f"{COUNT_LIMIT:,}"},
    )

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Tag], search_term: str
    ) -> tuple[QuerySet[Tag], bool]:
        found, _ = super().get_search_results(request, queryset, search_term)
        return found | queryset.filter(text__iexact=search_term.strip()), False
