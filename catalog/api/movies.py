"""Browsing and searching films and people."""

from typing import Annotated, Any, NotRequired

from django.db.models import Count, Q
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request
from typing_extensions import TypedDict

from catalog.api.cards import MovieCardJson, movie_cards
from catalog.api.filters import FilterQuery, read_filter
from catalog.api.known_ids import IdsQuery, MatchedIdJson, match_ids
from catalog.models import Credit, Movie, OutsideId, Person, reads_korean
from catalog.search.browse import MAX_MATCHES, MovieSort, browse_movies
from catalog.search.descriptions import LikeProbabilities
from catalog.search.filters import filter_choices
from catalog.search.names import search_people
from recsite.accounts.api.views import CatalogueView
from recsite.core.api.endpoints import endpoint
from recsite.core.api.fields import Choice
from recsite.core.api.paging import NumberedPageQuery, Page, page_by_offset, page_of_rows
from recsite.core.languages.terms import local_terms


class SearchQuery(serializers.Serializer):
    search = serializers.CharField(
        default="", allow_blank=True, help_text="Forgives case, accents, punctuation and typos."
    )


class MoviesQuery(SearchQuery, IdsQuery, FilterQuery, NumberedPageQuery):
    sort = Choice(MovieSort.values, required=False, help_text="By default best match, or else popularity.")


class PeopleQuery(SearchQuery, NumberedPageQuery):
    pass


class PersonNameJson(TypedDict):
    id: int
    name: str
    english_name: NotRequired[Annotated[str, "Given only where Accept-Language has changed `name`."]]


class PersonDetailJson(PersonNameJson):
    films_as_actor: int
    films_as_director: int


class FoundMoviesJson(TypedDict):
    """The answer to a look-up by ids."""

    results: list[MovieCardJson]
    next: str | None
    matched: Annotated[list[MatchedIdJson], "The ids asked for that name a film of this page."]


class MovieDetailJson(MovieCardJson):
    other_titles: list[str]
    plot: str | None
    plot_url: Annotated[
        str | None, "The Wikipedia article that the plot is from, under CC BY-SA 4.0. Link to it."
    ]
    keywords: list[str]
    series: Annotated[str | None, "The story that the film is a part of."]
    series_part: int | None
    model_labelled: Annotated[list[str], "The facts that a language model recalled, which may be wrong."]
    cast: Annotated[list[PersonNameJson], "In billing order where that is known."]
    directors: list[PersonNameJson]
    private_directors: Annotated[list[str], "A private film's, who are names and no more."]
    credits_model_labelled: Annotated[bool, "A language model wrote the credits, which may hold mistakes."]
    tmdb_id: str | None
    spread: Annotated[list[int] | None, "Counts of 0.5, 1, … 5 stars. Null under five raters."]


class GenreNameJson(TypedDict):
    name: str
    slug: str


class FiltersJson(TypedDict):
    genres: list[GenreNameJson]
    decades: list[int]
    languages: list[str]


def movie_detail(request: Request, movie: Movie) -> MovieDetailJson:
    people: dict[str, list[PersonNameJson]] = {role: [] for role in Credit.Role.values}
    credits = movie.credits.in_billing_order()
    for role, pk, name, korean_name in credits.values_list(
        "role", "person_id", "person__name", "person__korean_name"
    ):
        people[role].append(_name_person(pk, name, korean_name))
    return {
        **movie_cards(request, [movie])[0],
        "other_titles": list(movie.other_titles.order_by("id").values_list("title", flat=True)),
        "plot": movie.plot or None,
        "plot_url": movie.plot_url or None,
        "keywords": local_terms("keyword", movie.keywords),
        "series": movie.series or None,
        "series_part": movie.series_part,
        "model_labelled": movie.labelled_fields,
        "cast": people[Credit.Role.ACTOR],
        "directors": people[Credit.Role.DIRECTOR],
        "private_directors": movie.private_details["directors"] if movie.is_private else [],
        "credits_model_labelled": movie.credits_model_labelled,
        "tmdb_id": movie.outside_ids.filter(source=OutsideId.TMDB).values_list("value", flat=True).first(),
        "spread": movie.public_spread,
    }


def _name_person(pk: int, name: str, korean_name: str) -> PersonNameJson:
    if korean_name and reads_korean():
        return {"id": pk, "name": korean_name, "english_name": name}
    return {"id": pk, "name": name}


def _present_person(person: Person) -> PersonNameJson:
    return _name_person(person.pk, person.name, person.korean_name)


class MovieSearchView(CatalogueView):
    def taste(self, request: Request) -> LikeProbabilities | None:
        """The catalogue knows nobody's taste. The recommender's subclass does."""
        return None

    @endpoint(query=MoviesQuery)
    def get(self, request: Request, query: dict[str, Any]) -> Page[MovieCardJson] | FoundMoviesJson:
        """Browse or search films, or look them up by their ids.

        A search takes a title, a person or a description, such as `time loop comedy`. Titles come first.
        Among films that fit a description equally, the member's taste decides.
        """
        matched = match_ids(request.user, query)
        filters = read_filter(query | {"ids": None if matched is None else tuple(matched)})

        def read(offset: int, count: int) -> list[MovieCardJson]:
            found = browse_movies(
                search=query["search"],
                filters=filters,
                sort=query.get("sort", ""),
                offset=offset,
                limit=count,
                taste=self.taste(request),
                user=request.user,
            )
            return movie_cards(request, found)

        page = page_by_offset(request, query, read)
        if matched is None:
            return page
        return {**page, "matched": [one for card in page["results"] for one in matched[card["id"]]]}


class FiltersView(CatalogueView):
    @endpoint()
    def get(self, request: Request) -> FiltersJson:
        """List the genres, decades and languages that films can be filtered by."""
        choices = filter_choices(request.user)
        return {
            "genres": [{"name": genre.local_name, "slug": genre.slug} for genre in choices.genres],
            "decades": choices.decades,
            "languages": local_terms("language", choices.languages),
        }


class PeopleView(CatalogueView):
    @endpoint(query=PeopleQuery)
    def get(self, request: Request, query: dict[str, Any]) -> Page[PersonNameJson]:
        """List or search actors and directors."""
        if not query["search"]:
            people = Person.objects.visible_to(request.user)
            return page_of_rows(request, query, people, _present_person, newest_first=False)

        def read(offset: int, count: int) -> list[PersonNameJson]:
            found = search_people(query["search"], min(offset + count, MAX_MATCHES), request.user)
            return [_present_person(person) for person in found[offset:]]

        return page_by_offset(request, query, read)


class PersonView(CatalogueView):
    @endpoint()
    def get(self, request: Request, person_id: int) -> PersonDetailJson:
        """Read a person.

        Their films are at `movies/?person=ID`.
        """
        person = get_object_or_404(Person.objects.visible_to(request.user), pk=person_id)
        counts = person.credits.visible_to(request.user).aggregate(
            **{role: Count("id", filter=Q(role=role)) for role in Credit.Role.values}
        )
        return {
            **_present_person(person),
            "films_as_actor": counts[Credit.Role.ACTOR],
            "films_as_director": counts[Credit.Role.DIRECTOR],
        }
