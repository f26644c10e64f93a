from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate
from django.utils.translation import gettext_lazy as _

from catalog.signals import genre_renamed, training_wanted


class RecommenderConfig(AppConfig):
    name = "recommender"
    verbose_name = _("Recommender")

    def ready(self) -> None:
        genre_renamed.connect(_follow_genre)
        training_wanted.connect(_retrain)
        pre_migrate.connect(_suspend_log, sender=self)
        post_migrate.connect(_install_triggers, sender=self)


# Each imports its work when called, as most commands never need it.


def _suspend_log(plan: Any, **details: Any) -> None:
    from catalog.ratings.triggers import suspend_log

    if plan:
        suspend_log()


def _install_triggers(**details: Any) -> None:
    from recommender.feedback.changes import keep_change_log

    keep_change_log()


def _retrain(progress: Any, **details: Any) -> None:
    from recommender.training.pipeline import retrain_after_update

    retrain_after_update(progress)


def _follow_genre(old: Any, new: Any, **details: Any) -> None:
    from recommender.feedback.corrections import follow_renamed_genre

    follow_renamed_genre(old, new)
