"""The engine's settings. Each field describes itself, so that a form can be generated from it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from enum import StrEnum
from typing import Any


class Algorithm(StrEnum):
    BLEND = "blend"
    NAIVE_BAYES = "naive_bayes"
    MEMBER_NEIGHBOURS = "member_neighbours"
    MOVIE_NEIGHBOURS = "movie_neighbours"
    EASE = "ease"
    POPULAR = "popular"


class Measure(StrEnum):
    COSINE = "cosine"
    PEARSON = "pearson"
    JACCARD = "jaccard"
    DICE = "dice"


class Transform(StrEnum):
    RAW = "raw"
    ROUNDED = "rounded"
    CENTRED = "centred"


def gettext_noop(message: str) -> str:
    """Mark a message for the dashboard to translate. The engine can't import Django's own marker."""
    return message


def _number(default: float, label: str, help: str, low: float, high: float) -> Any:
    return field(default=default, metadata={"label": label, "help": help, "min": low, "max": high})


def _choices(kind: type[StrEnum], label: str, help: str) -> dict[str, Any]:
    return {"label": label, "help": help, "choices": tuple(kind)}


@dataclass(frozen=True)
class Settings:
    """Metadata holds `label`, `help`, and `min` and `max` or `choices`. The default gives the type."""

    measure: Measure = field(
        default=Measure.COSINE,
        metadata=_choices(
            Measure,
            gettext_noop("Similarity measure"),
            gettext_noop("How the neighbour models compare members or films."),
        ),
    )
    transform: Transform = field(
        default=Transform.RAW,
        metadata=_choices(
            Transform,
            gettext_noop("Rating transform"),
            gettext_noop(
                "What the neighbour models compare: stars, 1 for three stars or more, "
                "or stars less their mean."
            ),
        ),
    )
    movie_neighbours: int = _number(
        100, gettext_noop("Film neighbours"), gettext_noop("Similar films kept for each film."), 1, 500
    )
    member_neighbours: int = _number(
        50, gettext_noop("Member neighbours"), gettext_noop("Similar members who vote on a list."), 1, 500
    )
    shrinkage: float = _number(
        10.0,
        gettext_noop("Shrinkage"),
        gettext_noop("A similarity that rests on this many shared ratings is halved."),
        0,
        1000,
    )
    ease_penalty: float = _number(
        200.0,
        gettext_noop("EASE penalty"),
        gettext_noop("Higher values keep picks closer to broad patterns."),
        1,
        100_000,
    )
    sequence_penalty: float = _number(
        400.0,
        gettext_noop("Sequence penalty"),
        gettext_noop("The same, for the model of what members rate next."),
        1,
        100_000,
    )
    head_size: int = _number(
        3000,
        gettext_noop("Films modelled in full"),
        gettext_noop(
            "The most-rated films get a weight for every pair. Memory grows with the square of this."
        ),
        10,
        12_000,
    )
    blend_examples: int = _number(
        4000,
        gettext_noop("Blend examples"),
        gettext_noop("Moments in members' histories from which the blend learns."),
        0,
        30_000,
    )
    blend_networks: int = _number(
        2, gettext_noop("Blend networks"), gettext_noop("Networks trained apart and averaged."), 1, 8
    )
    weight_decay: float = _number(
        0.6,
        gettext_noop("Weight decay"),
        gettext_noop("Higher values suit noisy ratings. Small sites get more."),
        0,
        10,
    )

    def __post_init__(self) -> None:
        for setting in fields(self):
            object.__setattr__(self, setting.name, _checked(setting, getattr(self, setting.name)))

    def to_dict(self) -> dict[str, Any]:
        values = {setting.name: getattr(self, setting.name) for setting in fields(self)}
        return {name: str(value) if isinstance(value, StrEnum) else value for name, value in values.items()}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Settings:
        """Names that this release doesn't have are dropped, so stored settings outlive an upgrade."""
        names = {setting.name for setting in fields(cls)}
        return cls(**{name: value for name, value in values.items() if name in names})


def _checked(setting: Field, value: Any) -> Any:
    about = setting.metadata
    kind: type = type(setting.default)
    if "choices" in about:
        if value not in about["choices"]:
            raise ValueError(f"{setting.name} must be one of {', '.join(about['choices'])}, not {value!r}.")
    elif (
        isinstance(value, bool)
        or not isinstance(value, int | float)
        or not about["min"] <= value <= about["max"]
        or kind(value) != value
    ):
        noun = "a whole number" if kind is int else "a number"
        raise ValueError(
            f"{setting.name} must be {noun} from {about['min']} to {about['max']}, not {value!r}."
        )
    return kind(value)
