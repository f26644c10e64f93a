"""The query parameters that narrow any list of films."""

from dataclasses import fields
from typing import Any

from rest_framework import serializers

from catalog.models import Credit
from catalog.search.filters import MovieFilter
from recsite.core.api.fields import LARGEST_ID, Choice


def _whole_number(help_text: str = "") -> serializers.IntegerField:
    return serializers.IntegerField(required=False, min_value=0, max_value=9999, help_text=help_text)


def _genres(source: str, help_text: str) -> serializers.ListField:
    name = serializers.CharField(allow_blank=True, max_length=60)
    return serializers.ListField(
        child=name, source=source, required=False, max_length=50, help_text=help_text
    )


class FilterQuery(serializers.Serializer):
    genre = _genres("genres", "A name or slug. Repeat it to allow any of several.")
    without_genre = _genres("without_genres", "A name or slug. Repeat it to leave out several.")
    decade = _whole_number("Its first year, such as 1990.")
    year_from = _whole_number("A film whose year, runtime or language is unknown passes no limit on it.")
    year_to = _whole_number()
    runtime_from = _whole_number("In minutes.")
    runtime_to = _whole_number("In minutes.")
    language = serializers.CharField(
        required=False, allow_blank=True, max_length=60, help_text="Its name in English."
    )
    keyword = serializers.CharField(
        required=False, allow_blank=True, max_length=60, help_text="One of a film's `keywords`."
    )
    suitable_for = _whole_number("An age in years. A film whose `minimum_age` is unknown doesn't pass.")
    person = serializers.IntegerField(
        source="person_id", required=False, min_value=1, max_value=LARGEST_ID, help_text="A person's id."
    )
    role = Choice(Credit.Role.values, required=False, help_text="Narrows `person` to one role.")

    def validate_genre(self, names: list[str]) -> tuple[str, ...]:
        return tuple(filter(None, names))

    validate_without_genre = validate_genre


def read_filter(query: dict[str, Any]) -> MovieFilter:
    return MovieFilter(
        **{field.name: query[field.name] for field in fields(MovieFilter) if field.name in query}
    )
