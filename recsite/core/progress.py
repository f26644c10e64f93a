"""How long jobs say what they are doing and what they left out."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from recsite.core.languages.recorded import translate_recorded

ProgressLog = Callable[[str], None]  # Takes a line of text. Training's `Progress` fills a bar.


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
            *(f"{capfirst(translate_recorded(what))}: {count:,}" for what, count in self.done.items()),
            *(
                _("Skipped %(what)s: %(count)s") % {"what": translate_recorded(what), "count": f"{count:,}"}
                for what, count in self.skipped.items()
                if count
            ),
            *map(translate_recorded, self.notes),
        ]
