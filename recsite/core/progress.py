"""How long jobs say what they are doing and what they left out."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

Progress = Callable[[str], None]


def silent(message: str) -> None:
    pass


@dataclass
class Report:
    """Counts by their wording, such as {"films added": 3}."""

    done: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        return [
            *(f"{what[0].upper()}{what[1:]}: {count:,}" for what, count in self.done.items()),
            *(f"Skipped {what}: {count:,}" for what, count in self.skipped.items() if count),
            *self.notes,
        ]
