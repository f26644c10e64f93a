from typing import Any

from django.apps import AppConfig

from catalog.signals import genre_renamed


class RecommenderConfig(AppConfig):
    name = "recommender"

    def ready(self) -> None:
        genre_renamed.connect(_follow_genre)


def _follow_genre(old: Any, new: Any, **details: Any) -> None:
    from recommender.feedback.corrections import follow_renamed_genre

    follow_renamed_genre(old, new)
