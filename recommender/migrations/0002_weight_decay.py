"""Store the setting `blend_restraint` under its usual name, `weight_decay`."""

from django.db import migrations

SETTINGS_FIELDS = {
    "TrainingPlan": ["overrides", "tuned", "rejected"],
    "TrainingRun": ["trial_overrides"],
    "ModelVersion": ["settings"],
    "Evaluation": ["settings"],
}


def renaming(old, new):
    def rename(apps, schema_editor):
        for model_name, fields in SETTINGS_FIELDS.items():
            rows = apps.get_model("recommender", model_name).objects
            for field in fields:
                for pk, settings in list(rows.values_list("pk", field)):
                    if old in settings:
                        settings[new] = settings.pop(old)
                        rows.filter(pk=pk).update(**{field: settings})

    return rename


class Migration(migrations.Migration):
    dependencies = [("recommender", "0001_initial")]

    operations = [
        migrations.RunPython(
            renaming("blend_restraint", "weight_decay"), renaming("weight_decay", "blend_restraint")
        )
    ]
