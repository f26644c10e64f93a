import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import catalog.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0006_import_details"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=20)),
                (
                    "subject",
                    models.CharField(help_text="A film's id, or a feature as kind:key.", max_length=120),
                ),
                ("logged_at", catalog.models.fields.InstantField(default=django.utils.timezone.now)),
                (
                    "decided_at",
                    catalog.models.fields.InstantField(
                        help_text="When the member removed, restored or repeated the mark, which its own time doesn't tell.",
                        null=True,
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="changes",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="FormerId",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                (
                    "movie",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="former_ids",
                        to="catalog.movie",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AddIndex(
            model_name="change",
            index=models.Index(fields=["user", "id"], name="changes_in_order"),
        ),
        migrations.AddIndex(
            model_name="change",
            index=models.Index(fields=["user", "kind", "subject"], name="changes_by_subject"),
        ),
    ]
