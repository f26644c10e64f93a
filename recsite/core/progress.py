"""How long jobs say what they are doing and what they left out."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Progress = Callable[[str], None]


def silent(message: str) -> None:
    pass


@dataclass
class Report:
    """Counts by their wording, such as {"films added": 3}."""

    done: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    def add(self, other: "Report") -> None:
        self.done.update(other.done)
        self.skipped.update(other.skipped)
        self.notes = list(dict.fromkeys(self.notes + other.notes))

    def to_json(self) -> dict[str, Any]:
        """Counts are kept as pairs, since a database may reorder an object's keys."""
        return {"done": list(self.done.items()), "skipped": list(self.skipped.items()), "notes": self.notes}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Report":
        done, skipped = (Counter(dict(stored.get(name, ()))) for name in ("done", "skipped"))
        return cls(done, skipped, stored.get("notes", []))

    def lines(self) -> list[str]:
        return [
            *(f"{what[0].upper()}{what[1:]}: {count:,}" for what, count in self.done.items()),
            *(f"Skipped {what}: {count:,}" for what, count in self.skipped.items() if count),
            *self.notes,
        ]
