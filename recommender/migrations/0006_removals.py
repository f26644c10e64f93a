from django.db import migrations, models


def count_earlier_removals(apps, schema_editor):
    runs = apps.get_model("recommender", "TrainingRun").objects.filter(trigger="removal")
    apps.get_model("recommender", "TrainingPlan").objects.update(removals=runs.count())
    for version in apps.get_model("recommender", "ModelVersion").objects.all():
        version.removals = runs.filter(pk__lte=version.run_id).count()
        version.save(update_fields=["removals"])


class Migration(migrations.Migration):
    dependencies = [
        ("recommender", "0005_days_shown"),
    ]

    operations = [
        migrations.AddField(
            model_name="modelversion",
            name="removals",
            field=models.PositiveIntegerField(
                default=0, help_text="The plan’s count when the data was read."
            ),
        ),
        migrations.AddField(
            model_name="trainingplan",
            name="removals",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.RunPython(count_earlier_removals, migrations.RunPython.noop),
    ]
