"""A member's corrections of what the site has learned: "not because of this" and "never show"."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property, partial
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from catalog.models import Genre, Movie, Person
from catalog.movies.records import MAX_LABEL
from catalog.ratings.locking import lock_member
from catalog.ratings.marks import Edit, Mark, MarkChange, MarkKind, set_mark
from recommender.engine.data import PEOPLE, Feature, FeatureKind
from recommender.feature_names import NamedFeature, name_features
from recommender.models import NEVER_KINDS, TasteRule
from recsite.accounts.models import User

MOST_RULES = 200


class CorrectionKind(MarkKind):
    def make(self, edit: Edit, at: datetime | None, replaced: Mark | None) -> Mark:
        was_muted = replaced is not None and (replaced.value == TasteRule.Effect.MUTE or replaced.detail)
        return Mark(edit.value, at, was_muted and edit.value == TasteRule.Effect.NEVER)


CORRECTIONS = CorrectionKind("correction", TasteRule, "created_at", "effect", ("kind", "key"), "was_muted")


@dataclass(frozen=True)
class Correction:
    rule: TasteRule
    feature: NamedFeature

    @property
    def text(self) -> str:
        if self.rule.effect == TasteRule.Effect.NEVER:
            return _("Never %(movies)s") % {"movies": self.feature.movies}
        return _("Not because of %(movies)s") % {"movies": self.feature.movies}


@dataclass(frozen=True)
class NewCorrection(Correction):
    change: MarkChange


def member_corrections(user: Any, among: Collection[Feature] | None = None) -> list[Correction]:
    if among is not None and not among:
        return []
    rules = user.taste_rules.order_by("-created_at", "-id")
    rules = [rule for rule in rules if among is None or rule.feature in among]
    names = name_features(rule.feature for rule in rules)
    return [Correction(rule, names[rule.feature]) for rule in rules]


@transaction.atomic
def correct_taste(*, user: User, kind: str, key: str, effect: str) -> NewCorrection:
    """Mute or ban a feature, in place of any earlier correction of it."""
    lock_member(user)
    subject = CorrectionChecker(user).subject(kind, key, effect)
    change = set_mark(user=user, kind=CORRECTIONS, subject=subject, value=str(effect))
    rule = CORRECTIONS.rows(user, [subject])[subject]
    return NewCorrection(rule, name_features([rule.feature])[rule.feature], change)


@transaction.atomic
def undo_correction(*, user: User, rule_id: int) -> MarkChange | None:
    """Remove a correction, if it is there. A mute that it replaced comes back, as a rule with a new id."""
    lock_member(user)
    if not (rule := user.taste_rules.filter(pk=rule_id).first()):
        return None
    change = set_mark(user=user, kind=CORRECTIONS, subject=f"{rule.kind}:{rule.key}", value=None)
    if rule.was_muted:
        mute = set_mark(
            user=user, kind=CORRECTIONS, subject=change.subject, value=TasteRule.Effect.MUTE.value
        )
        return change._replace(after=mute.after)
    return change


class CorrectionChecker:
    """Checks the corrections of one transaction, which count towards the limit together."""

    def __init__(self, user: User) -> None:
        self.user, self.known_feature = user, cache(partial(_known_feature, user))

    @cached_property
    def held(self) -> set[str]:
        return {f"{kind}:{key}" for kind, key in self.user.taste_rules.values_list("kind", "key")}

    def subject(self, kind: str, key: str, effect: str | None) -> str:
        """Name the feature as CORRECTIONS does, or raise ValidationError. No effect is a removal."""
        if effect is None and f"{kind}:{key}" in self.held:
            return f"{kind}:{key}"  # The catalogue may no longer have it.
        if effect not in [*TasteRule.Effect.values, None]:
            raise ValidationError({"effect": _("Choose mute or never.")})
        subject = f"{kind}:{self.known_feature(kind, key).key}"
        if effect == TasteRule.Effect.NEVER and kind not in NEVER_KINDS:
            kinds = {"kinds": ", ".join(NEVER_KINDS)}
            raise ValidationError({"kind": _("“Never” applies to: %(kinds)s.") % kinds})
        if effect and subject not in self.held:
            if len(self.held) >= MOST_RULES:
                limit = _("You can have %(count)s corrections. Undo one first.") % {"count": MOST_RULES}
                raise ValidationError({"key": limit})
            self.held.add(subject)
        return subject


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


def _known_feature(user: User, kind: str, key: str) -> Feature:
    """Spell a feature as the engine does, or say that there is no such thing."""
    if kind not in list(FeatureKind):
        raise ValidationError(
            {"kind": _("Choose one of: %(choices)s.") % {"choices": ", ".join(FeatureKind)}}
        )
    spelled = _spelling(user, FeatureKind(kind), key.strip())
    if spelled is None:
        raise ValidationError({"key": _("The catalogue has no such %(kind)s.") % {"kind": kind}})
    return Feature(FeatureKind(kind), spelled)


def _spelling(user: User, kind: FeatureKind, key: str) -> str | None:
    if not key.isprintable():
        return None
    if kind in PEOPLE:
        listed = (
            re.fullmatch(r"[1-9][0-9]{0,17}", key) and Person.objects.visible_to(user).filter(pk=key).exists()
        )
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
