"""Naming the engine's features, a whole page at a time."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from django.utils.translation import gettext, gettext_lazy

from catalog.models import Person, reads_korean
from recommender.engine.data import PEOPLE, Feature, FeatureKind
from recommender.models import NEVER_KINDS
from recsite.core.database.plain_reads import read_column
from recsite.core.languages.terms import TermKind, local_term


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
    def kind_name(self) -> str:
        return str(_KINDS[self.kind])

    @property
    def movies(self) -> str:
        """Name the films that have it: "action films", "films with Ryan Reynolds"."""
        return _MOVIES[self.kind] % {"name": self.in_a_sentence}

    @property
    def in_a_sentence(self) -> str:
        if self.kind != FeatureKind.GENRE or self.name.isupper():
            return self.name
        return "children’s" if self.name == "Children" else self.name.lower()


_TERMS: dict[FeatureKind, TermKind] = {
    FeatureKind.GENRE: "genre",
    FeatureKind.LANGUAGE: "language",
    FeatureKind.KEYWORD: "keyword",
}
_MOVIES = {
    FeatureKind.GENRE: gettext_lazy("%(name)s films"),
    FeatureKind.ACTOR: gettext_lazy("films with %(name)s"),
    FeatureKind.DIRECTOR: gettext_lazy("films by %(name)s"),
    FeatureKind.DECADE: gettext_lazy("films from the %(name)s"),
    FeatureKind.LANGUAGE: gettext_lazy("films in %(name)s"),
    FeatureKind.KEYWORD: gettext_lazy("“%(name)s” films"),
    FeatureKind.WORD: gettext_lazy("films described as “%(name)s”"),
    FeatureKind.YEAR: gettext_lazy("films of about that year"),
    FeatureKind.RUNTIME: gettext_lazy("films of about that length"),
}
_KINDS = {
    FeatureKind.GENRE: gettext_lazy("genre"),
    FeatureKind.ACTOR: gettext_lazy("actor"),
    FeatureKind.DIRECTOR: gettext_lazy("director"),
    FeatureKind.DECADE: gettext_lazy("decade"),
    FeatureKind.LANGUAGE: gettext_lazy("language"),
    FeatureKind.KEYWORD: gettext_lazy("keyword"),
    FeatureKind.WORD: gettext_lazy("word"),
    FeatureKind.YEAR: gettext_lazy("year"),
    FeatureKind.RUNTIME: gettext_lazy("runtime"),
}


def name_features(features: Iterable[Feature]) -> dict[Feature, NamedFeature]:
    distinct = set(features)
    person_ids = [int(feature.key) for feature in distinct if feature.kind in PEOPLE]
    people = read_column(Person, "name", person_ids)
    if reads_korean():
        people |= {pk: name for pk, name in read_column(Person, "korean_name", person_ids).items() if name}

    def name(feature: Feature) -> str:
        if feature.kind in PEOPLE:
            return people.get(int(feature.key), gettext("someone no longer listed"))
        if feature.kind == FeatureKind.DECADE:
            return gettext("%(year)ss") % {"year": feature.key}
        if feature.kind in _TERMS:
            return local_term(_TERMS[feature.kind], feature.key)
        return feature.key or str(_KINDS[feature.kind])

    return {feature: NamedFeature(*feature, name(feature)) for feature in distinct}
