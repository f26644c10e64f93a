"""Reading the filters in a page's address."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache
from operator import itemgetter
from typing import Any, TypeVar

from django import forms
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _

from catalog.models import ADULT_AGE, FIRST_YEAR, LAST_YEAR, Credit
from catalog.search.browse import MovieSort
from catalog.search.filters import FilterChoices, MovieFilter, filter_choices
from catalog.search.names import MAX_QUERY_LENGTH
from catalog.search.own_ratings import RatingSort
from recommender.engine.settings import Algorithm
from recommender.serving.recommendations import Options
from recommender.serving.watchlist import WatchlistSort
from recsite.accounts.models import User
from recsite.core.languages.terms import local_term

Page = TypeVar("Page")
Choices = list[tuple[str, str]]

RUNTIMES = {
    "-89": gettext_lazy("Under 90 minutes"),
    "-99": gettext_lazy("Under 100 minutes"),
    "-120": gettext_lazy("Up to 2 hours"),
    "90-120": gettext_lazy("90 minutes to 2 hours"),
    "121-": gettext_lazy("Over 2 hours"),
}
ALGORITHMS = {
    "": gettext_lazy("Best blend"),
    Algorithm.NAIVE_BAYES: gettext_lazy("Genres and people (naive Bayes)"),
    Algorithm.MEMBER_NEIGHBOURS: gettext_lazy("Members like you"),
    Algorithm.MOVIE_NEIGHBOURS: gettext_lazy("Films like yours"),
    Algorithm.EASE: gettext_lazy("Watched together (EASE)"),
    Algorithm.POPULAR: gettext_lazy("Most popular"),
}


class OptionalChoice(forms.ChoiceField):
    """An optional choice. `default` is what no choice means, and stays out of the address."""

    def __init__(self, label: Any, choices: Any = (), default: str = "") -> None:
        self.default = default
        shown = [("" if value == default else value, text) for value, text in dict(choices).items()]
        super().__init__(label=label, choices=shown, required=False)

    def valid_value(self, value: str) -> bool:
        return value == self.default or super().valid_value(value)


def search_field(label: Any) -> forms.CharField:
    widget = forms.SearchInput({"autocomplete": "off"})
    return forms.CharField(label=label, required=False, max_length=MAX_QUERY_LENGTH, widget=widget)


def year_field(label: Any) -> forms.IntegerField:
    widget = forms.NumberInput({"placeholder": gettext_lazy("Any")})
    return forms.IntegerField(
        label=label, required=False, min_value=FIRST_YEAR, max_value=LAST_YEAR, widget=widget
    )


class QueryForm(forms.Form):
    @property
    def status(self) -> int:
        return 200 if self.is_valid() else 400

    @property
    def offered(self) -> Hashable:
        """Stand for every field's choices, where a template memoizes them."""
        return type(self), getattr(self, "known", None)


class CursorForm(QueryForm):
    cursor = forms.CharField(label=gettext_lazy("Page"), required=False, max_length=100)

    def fetch(self, page_at: Callable[[str], Page]) -> Page | None:
        """Give the page asked for, or None when the form has errors to show."""
        if self.is_valid():
            try:
                return page_at(self.cleaned_data["cursor"])
            except ValidationError as error:
                self.add_error(None, error)
        return None


class FilterForm(QueryForm):
    runtime = OptionalChoice(gettext_lazy("Length"), {"": gettext_lazy("Any"), **RUNTIMES})
    language = OptionalChoice(gettext_lazy("Language"))
    suitable_for = OptionalChoice(gettext_lazy("Suitable for"))

    def __init__(self, data: QueryDict, user: User | AnonymousUser) -> None:
        # Nothing changes a field, so forms share theirs in place of copying them.
        self.base_fields = {}  # type: ignore[misc]
        super().__init__(data)
        self.known = filter_choices(user)
        self.fields = _fields_offering(type(self), self.known, get_language())

    @classmethod
    def offers(cls, known: FilterChoices) -> dict[str, Choices]:
        """Give the choices that depend on the catalogue or the language."""
        ages = ((str(age), _("Age %(age)s") % {"age": age}) for age in range(ADULT_AGE + 1))
        languages = [(name, local_term("language", name)) for name in known.languages]
        return {
            "suitable_for": [("", _("Any age")), *ages],
            "language": [("", _("Any")), *sorted(languages, key=itemgetter(1))],
        }

    def filter_with(self, **limits: Any) -> MovieFilter:
        shortest, longest = (self.cleaned_data["runtime"] or "-").split("-")
        return MovieFilter(
            runtime_from=int(shortest) if shortest else None,
            runtime_to=int(longest) if longest else None,
            language=self.cleaned_data["language"],
            suitable_for=int(age) if (age := self.cleaned_data["suitable_for"]) else None,
            **limits,
        )


@lru_cache(maxsize=32)
def _fields_offering(form: type[FilterForm], known: FilterChoices, language: str) -> dict[str, forms.Field]:
    fields: dict[str, Any] = deepcopy(form.base_fields)
    for name, choices in form.offers(known).items():
        fields[name].choices = choices
    return fields


def genre_choices(known: FilterChoices) -> Choices:
    return sorted(((one.slug, one.local_name) for one in known.genres), key=itemgetter(1))


class SearchForm(QueryForm):
    q = search_field(gettext_lazy("Search for a film"))


class BrowseForm(FilterForm):
    q = search_field(gettext_lazy("Title, person or story"))
    keyword = forms.CharField(label=gettext_lazy("Keyword"), required=False, max_length=60)
    genre = OptionalChoice(gettext_lazy("Genre"))
    decade = OptionalChoice(gettext_lazy("Decade"))
    role = OptionalChoice(gettext_lazy("Credit"), {"": gettext_lazy("Any"), **dict(Credit.Role.choices)})
    sort = OptionalChoice(
        gettext_lazy("Sort by"), {"": gettext_lazy("Best match"), **dict(MovieSort.choices)}
    )
    page = forms.IntegerField(label=gettext_lazy("Page"), required=False, min_value=1, max_value=100_000)

    @classmethod
    def offers(cls, known: FilterChoices) -> dict[str, Choices]:
        anything = [("", _("Any"))]
        decades = [(str(decade), _("%(year)ss") % {"year": decade}) for decade in known.decades]
        return super().offers(known) | {
            "genre": anything + genre_choices(known),
            "decade": anything + decades,
        }

    @property
    def page_number(self) -> int:
        return self.cleaned_data["page"] or 1

    def movie_filter(self, **fixed: Any) -> MovieFilter:
        genre, decade, role = (self.cleaned_data[name] for name in ("genre", "decade", "role"))
        chosen = {"genres": (genre,) if genre else (), "decade": int(decade) if decade else None}
        return self.filter_with(role=role, keyword=self.cleaned_data["keyword"], **(chosen | fixed))


class PickFilterForm(FilterForm, CursorForm):
    genre = forms.MultipleChoiceField(label=gettext_lazy("Only these genres"), required=False)
    without = forms.MultipleChoiceField(label=gettext_lazy("Not these genres"), required=False)
    year_from = year_field(gettext_lazy("From year"))
    year_to = year_field(gettext_lazy("To year"))
    in_sight: dict[str, Any] = {}  # The filters that a page has outside the panel, each with its empty value

    @classmethod
    def offers(cls, known: FilterChoices) -> dict[str, Choices]:
        return super().offers(known) | dict.fromkeys(["genre", "without"], genre_choices(known))

    def clean(self) -> None:
        first, last = self.cleaned_data.get("year_from"), self.cleaned_data.get("year_to")
        if first and last and first > last:
            self.add_error("year_to", _("Choose %(first)s or later.") % {"first": first})

    def movie_filter(self) -> MovieFilter:
        return self.filter_with(
            genres=tuple(self.cleaned_data["genre"]),
            without_genres=tuple(self.cleaned_data["without"]),
            year_from=self.cleaned_data["year_from"],
            year_to=self.cleaned_data["year_to"],
        )

    @property
    def is_narrowed(self) -> bool:
        """Tell whether the panel of filters has something to show."""
        if not self.is_valid():
            return True
        return bool(replace(self.movie_filter(), **self.in_sight) or self.cleaned_data.get("algorithm"))


class ForYouForm(PickFilterForm):
    obscurity = forms.FloatField(
        label=gettext_lazy("Familiar to hidden gems"), required=False, min_value=-1, max_value=1
    )
    algorithm = OptionalChoice(gettext_lazy("Method"), ALGORITHMS, default=Algorithm.BLEND)

    def options(self) -> Options:
        algorithm = Algorithm(self.cleaned_data["algorithm"] or Algorithm.BLEND)
        return Options(self.movie_filter(), algorithm, self.cleaned_data["obscurity"] or 0)


class RatingsForm(CursorForm):
    q = search_field(gettext_lazy("Title, person or story"))
    sort = OptionalChoice(
        gettext_lazy("Sort by"), {"": gettext_lazy("Best match, or latest"), **dict(RatingSort.choices)}
    )


class WatchlistForm(PickFilterForm):
    q = search_field(gettext_lazy("Title, person or story"))
    sort = OptionalChoice(gettext_lazy("Sort by"), WatchlistSort.choices, default=WatchlistSort.ADDED)
    in_sight = {"genres": (), "runtime_from": None, "runtime_to": None}


class NightFilterForm(PickFilterForm):
    q = search_field(gettext_lazy("Find a film to nominate"))
    saved = forms.BooleanField(required=False)  # The whole of the shared watchlists, in place of the picks
