from typing import Any

from django.apps import AppConfig

from catalog.signals import movies_arrived


class PortabilityConfig(AppConfig):
    name = "recsite.portability"

    def ready(self) -> None:
        movies_arrived.connect(_apply_waiting_rows)


def _apply_waiting_rows(**details: Any) -> None:
    from recsite.portability.imports.waiting import apply_waiting_rows  # Most commands never need it.

    apply_waiting_rows()
