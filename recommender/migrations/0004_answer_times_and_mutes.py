import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("recommender", "0003_keyword_rules"),
    ]

    operations = [
        migrations.AddField(
            model_name="tasterule",
            name="was_muted",
            field=models.BooleanField(default=False, help_text="Undoing this “never” brings the mute back."),
        ),
        migrations.AddField(
            model_name="unseenmovie",
            name="answered_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
    ]
