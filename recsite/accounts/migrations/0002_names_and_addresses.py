import unicodedata
from collections import Counter

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models
from django.db.models.functions import Concat


def fill_in_name_keys(apps, schema_editor):
    """Members whose names now count as one keep their own accounts, numbered by age."""
    users, seen = apps.get_model("accounts", "User").objects, Counter()
    members = list(users.filter(dataset="").order_by("id").only("username"))
    for member in members:
        key = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", member.username).casefold())
        member.username_key, member.namesake = key, seen[key]
        seen[key] += 1
    users.bulk_update(members, ["username_key", "namesake"], batch_size=200)


def take_notes_out_of_the_log(apps, schema_editor):
    entries = apps.get_model("admin", "LogEntry").objects.filter(
        content_type__app_label="accounts", content_type__model="invitation"
    )
    name = Concat(models.Value("Invitation "), "object_id", output_field=models.CharField())
    entries.update(object_repr=name)


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="user",
            name="one_member_a_name",
        ),
        migrations.AddField(
            model_name="invitation",
            name="used_by",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="confirmed_email",
            field=models.EmailField(blank=True, db_default="", default="", editable=False, max_length=254),
        ),
        migrations.AddField(
            model_name="user",
            name="namesake",
            field=models.PositiveSmallIntegerField(
                db_default=0,
                default=0,
                editable=False,
                help_text="Numbers the members who had names that differ only in case before that was refused.",
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="username_key",
            field=models.TextField(db_default="", default="", editable=False),
        ),
        migrations.RunPython(fill_in_name_keys, migrations.RunPython.noop),
        migrations.RunPython(take_notes_out_of_the_log, migrations.RunPython.noop),
        migrations.AddConstraint(
            model_name="user",
            constraint=models.UniqueConstraint(
                condition=models.Q(("dataset", "")),
                fields=("username_key", "namesake"),
                name="one_member_a_name",
                violation_error_message="That name is taken.",
            ),
        ),
    ]
