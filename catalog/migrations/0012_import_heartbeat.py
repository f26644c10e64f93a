from django.db import migrations, models
from django.db.models.functions import Now


class Migration(migrations.Migration):
    dependencies = [("catalog", "0011_where_ratings_end")]

    operations = [
        migrations.RenameField("import", "lease_until", "heartbeat_at"),
        migrations.AlterField(
            "import",
            "heartbeat_at",
            models.DateTimeField(db_default=Now(), help_text="When it was queued or last worked on."),
        ),
    ]
