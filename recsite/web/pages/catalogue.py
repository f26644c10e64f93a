"""The pages that a visitor can see too: the start, browsing and search."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from catalog.models import Credit, Movie, Person
from catalog.search.browse import MovieSort, browse_movies
from catalog.search.filters import filter_choices
from catalog.search.names import search_people
from recommender.engine.data import PEOPLE, Feature
from recommender.feedback.corrections import member_corrections
from recommender.models import TasteRule
from recommender.serving.viewer import taste_of
from recsite.core.paging import read_from
from recsite.web.pages.cards import movie_cards
from recsite.web.pages.forms import BrowseForm, SearchForm

PAGE_LENGTH, SHELF_LENGTH, SUGGESTIONS = 36, 12, 6


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect("for_you")
    context = {
        "popular": movie_cards(request.user, browse_movies(limit=SHELF_LENGTH)),
        "acclaimed": movie_cards(request.user, browse_movies(sort=MovieSort.RATING, limit=SHELF_LENGTH)),
        "genres": filter_choices().genres,
    }
    return render(request, "pages/home.html", context)


@require_safe
def browse(request: HttpRequest) -> HttpResponse:
    form = BrowseForm(request.GET, request.user)
    query = form.cleaned_data["q"] if form.is_valid() else ""
    people = search_people(query, user=request.user) if query else []
    return _listing(request, "pages/browse.html", form, {"people": people})


@require_safe
def genre(request: HttpRequest, slug: str) -> HttpResponse:
    form = BrowseForm(request.GET, request.user)
    found = next((genre for genre in form.known.genres if genre.slug == slug), None)
    if found is None:
        raise Http404
    return _listing(request, "pages/genre.html", form, {"genre": found}, genres=(slug,))


@require_safe
def person(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Person.objects.visible_to(request.user), pk=pk)
    roles = list(found.credits.visible_to(request.user).values_list("role", flat=True))
    features = [Feature(kind, str(pk)) for kind in PEOPLE] if request.user.is_authenticated else []
    corrections = member_corrections(request.user, among=features)
    bans = {one.rule.kind: one for one in corrections if one.rule.effect == TasteRule.Effect.NEVER}
    context = {
        "person": found,
        "bans": list(bans.values()),
        "banned_as": list(bans),
        "directed": roles.count(Credit.Role.DIRECTOR),
        "acted": roles.count(Credit.Role.ACTOR),
    }
    return _listing(
        request, "pages/person.html", BrowseForm(request.GET, request.user), context, person_id=pk
    )


@require_safe
def suggest(request: HttpRequest) -> HttpResponse:
    form, context = SearchForm(request.GET), {}
    if form.is_valid() and (query := form.cleaned_data["q"]):
        movies = browse_movies(
            search=query, limit=SUGGESTIONS, taste=taste_of(request.user), user=request.user
        )
        context = {
            "query": query,
            "movies": movies,
            "people": search_people(query, limit=2, user=request.user),
        }
    return render(request, "pages/_suggestions.html", context)


def _listing(
    request: HttpRequest, template: str, form: BrowseForm, context: dict[str, Any], **fixed: Any
) -> HttpResponse:
    def read(offset: int, count: int) -> list[Movie]:
        return browse_movies(
            search=form.cleaned_data["q"],
            filters=form.movie_filter(**fixed),
            sort=form.cleaned_data["sort"],
            offset=offset,
            limit=count,
            taste=taste_of(request.user),
            user=request.user,
        )

    if form.is_valid():
        movies, context["has_next"] = read_from(read, (form.page_number - 1) * PAGE_LENGTH, PAGE_LENGTH)
        context["cards"] = movie_cards(request.user, movies)
    return render(request, template, {"form": form, **context}, status=form.status)
