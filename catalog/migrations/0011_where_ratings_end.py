from django.db import migrations
from django.db.models import Max


def note_where_ratings_end(apps, schema_editor):
    ratings = apps.get_model("catalog", "Rating").objects.using(schema_editor.connection.alias)
    for dataset in apps.get_model("catalog", "DataSet").objects.using(ratings.db):
        dataset.ends_at = ratings.filter(user__dataset=dataset.name).aggregate(at=Max("rated_at"))["at"]
        dataset.save()


def rename_the_credits_stage(apps, schema_editor):
    for update in apps.get_model("catalog", "OnlineUpdate").objects.using(schema_editor.connection.alias):
        update.stages = ["details" if stage == "credits" else stage for stage in update.stages]
        update.save()
    asked = apps.get_model("catalog", "LookUp").objects.using(schema_editor.connection.alias)
    asked.filter(key__regex="^(credits|year|wanted):").delete()  # Each is now asked more widely.


class Migration(migrations.Migration):
    dependencies = [("catalog", "0010_online_update")]

    operations = [
        migrations.RunPython(note_where_ratings_end, migrations.RunPython.noop),
        migrations.RunPython(rename_the_credits_stage, migrations.RunPython.noop),
    ]
