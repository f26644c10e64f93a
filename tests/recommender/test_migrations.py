from importlib import import_module

from django.apps import apps

from recommender.engine.settings import Settings
from recommender.models import TrainingPlan


def test_settings_stored_by_the_first_release_keep_their_values(db):
    TrainingPlan.objects.create(pk=1, overrides={"blend_restraint": 3, "shrinkage": 7})
    migration = import_module("recommender.migrations.0002_weight_decay").Migration

    migration.operations[0].code(apps, None)

    assert Settings.from_dict(TrainingPlan.objects.get().overrides) == Settings(weight_decay=3, shrinkage=7)
