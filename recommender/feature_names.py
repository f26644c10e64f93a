"""Naming the engine's features, a whole page at a time."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from catalog.models import Person
from catalog.movies.plain_reads import read_column
from recommender.engine.data import PEOPLE, Feature, FeatureKind
from recommender.models import NEVER_KINDS


@dataclass(frozen=True)
class NamedFeature:
    kind: FeatureKind
    key: str
    name: str  # "Action", "Ryan Reynolds", "1990s"

    @property
    def is_person(self) -> bool:
        return self.kind in PEOPLE

    @property
    def can_be_banned(self) -> bool:
        return self.kind.value in NEVER_KINDS

    @property
    def movies(self) -> str:
        """Name the films that have it: "action films", "films with Ryan Reynolds"."""
        return _MOVIES[self.kind].format(name=self.name, genre=self.in_a_sentence)

    @property
    def in_a_sentence(self) -> str:
        if self.kind != FeatureKind.GENRE or self.name.isupper():
            return self.name
        return "children’s" if self.name == "Children" else self.name.lower()


_MOVIES = {
    FeatureKind.GENRE: "{genre} films",
    FeatureKind.ACTOR: "films with {name}",
    FeatureKind.DIRECTOR: "films by {name}",
    FeatureKind.DECADE: "films from the {name}",
    FeatureKind.LANGUAGE: "films in {name}",
    FeatureKind.KEYWORD: "“{name}” films",
    FeatureKind.WORD: "films described as “{name}”",
    FeatureKind.YEAR: "films of about that year",
    FeatureKind.RUNTIME: "films of about that length",
}


def name_features(features: Iterable[Feature]) -> dict[Feature, NamedFeature]:
    distinct = set(features)
    person_ids = [int(feature.key) for feature in distinct if feature.kind in PEOPLE]
    people = read_column(Person, "name", person_ids)

    def name(feature: Feature) -> str:
        if feature.kind in PEOPLE:
            return people.get(int(feature.key), "someone no longer listed")
        return f"{feature.key}s" if feature.kind == FeatureKind.DECADE else feature.key or feature.kind.value

    return {feature: NamedFeature(*feature, name(feature)) for feature in distinct}
