"""A member's corrections of what the site has learned: "not because of this" and "never show"."""

from __future__ import annotations

import re
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db.models import Q

from catalog.models import Genre, Movie, Person
from catalog.movies.records import MAX_LABEL
from recommender.engine.data import PEOPLE, Feature, FeatureKind
from recommender.feature_names import NamedFeature, name_features
from recommender.models import NEVER_KINDS, TasteRule
from recsite.accounts.models import User

MOST_RULES = 200


@dataclass(frozen=True)
class Correction:
    rule: TasteRule
    feature: NamedFeature

    @property
    def text(self) -> str:
        if self.rule.effect == TasteRule.Effect.NEVER:
            return f"Never {self.feature.movies}"
        return f"Not because of {self.feature.movies}"


def member_corrections(user: User) -> list[Correction]:
    rules = list(user.taste_rules.order_by("-created_at", "-id"))
    names = name_features(rule.feature for rule in rules)
    return [Correction(rule, names[rule.feature]) for rule in rules]


def correct_taste(*, user: User, kind: str, key: str, effect: str) -> Correction:
    """Mute or ban a feature, in place of any earlier correction of it."""
    if effect not in TasteRule.Effect.values:
        raise ValidationError({"effect": "Choose mute or never."})
    feature = _known_feature(kind, key)
    if effect == TasteRule.Effect.NEVER and kind not in NEVER_KINDS:
        raise ValidationError({"kind": f"“Never” applies to: {', '.join(NEVER_KINDS)}."})
    if user.taste_rules.exclude(kind=kind, key=feature.key).count() >= MOST_RULES:
        raise ValidationError({"key": f"You can have {MOST_RULES} corrections. Undo one first."})
    rule, _ = TasteRule.objects.update_or_create(
        user=user, kind=kind, key=feature.key, defaults={"effect": effect}
    )
    return Correction(rule, name_features([feature])[feature])


def undo_correction(*, user: User, rule_id: int) -> None:
    user.taste_rules.filter(pk=rule_id).delete()


def follow_renamed_genre(old: Genre, new: Genre) -> None:
    """Keep members' corrections on their genre, which they name as filters do: by name, or else by slug."""
    rules = TasteRule.objects.filter(kind=FeatureKind.GENRE)
    stale = rules.filter(Q(key=old.name) | Q(key__iexact=old.slug)).exclude(key=new.name)
    for rule in stale.order_by("-effect"):  # Of two that meet, "never" stays.
        rules.filter(user=rule.user_id, key=new.name, effect=TasteRule.Effect.MUTE).delete()
        if rules.filter(user=rule.user_id, key=new.name).exists():
            rule.delete()
        else:
            rules.filter(pk=rule.pk).update(key=new.name)


def _known_feature(kind: str, key: str) -> Feature:
    """Spell a feature as the engine does, or say that there is no such thing."""
    if kind not in list(FeatureKind):
        raise ValidationError({"kind": f"Choose one of: {', '.join(FeatureKind)}."})
    spelled = _spelling(FeatureKind(kind), key.strip())
    if spelled is None:
        raise ValidationError({"key": f"The catalogue has no such {kind}."})
    return Feature(FeatureKind(kind), spelled)


def _spelling(kind: FeatureKind, key: str) -> str | None:
    if not key.isprintable():
        return None
    if kind in PEOPLE:
        listed = re.fullmatch(r"[1-9][0-9]{0,17}", key) and Person.objects.filter(pk=key).exists()
        return key if listed else None
    match kind:
        case FeatureKind.GENRE:
            return Genre.objects.filter(name__iexact=key).values_list("name", flat=True).first()
        case FeatureKind.LANGUAGE:
            return (
                Movie.objects.filter(language__iexact=key).values_list("language", flat=True).first() or None
            )
        case FeatureKind.DECADE:
            return key if re.fullmatch(r"[12][0-9]{2}0", key) else None
        case FeatureKind.KEYWORD:
            return key.lower() if 0 < len(key) <= MAX_LABEL else None
        case FeatureKind.WORD:
            return key.casefold() if 0 < len(key) <= 32 else None
        case _:
            return ""
