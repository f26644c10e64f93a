from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0009_private_movie_admin"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="onlineupdate",
            name="held_until",
        ),
        migrations.RemoveField(
            model_name="onlineupdate",
            name="holder",
        ),
        migrations.AddField(
            model_name="dataset",
            name="ends_at",
            field=models.DateTimeField(blank=True, null=True, verbose_name="latest rating"),
        ),
        migrations.AddField(
            model_name="dataset",
            name="from_update",
            field=models.BooleanField(
                default=False, editable=False, help_text="The next update replaces it."
            ),
        ),
        migrations.AddField(
            model_name="dataset",
            name="most_ratings",
            field=models.PositiveIntegerField(
                editable=False,
                help_text="The limit that an update took it with, once that has finished.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="movie",
            name="plot_url",
            field=models.URLField(
                blank=True,
                help_text="The Wikipedia article to credit, if any.",
                max_length=1000,
                verbose_name="plot’s source",
            ),
        ),
        migrations.AddField(
            model_name="onlineupdate",
            name="contact",
            field=models.CharField(
                blank=True, help_text="How Wikimedia can reach the owner.", max_length=200
            ),
        ),
        migrations.AddField(
            model_name="onlineupdate",
            name="finished_stages",
            field=models.JSONField(default=list, help_text="Those of the latest request."),
        ),
        migrations.AddField(
            model_name="onlineupdate",
            name="most_ratings",
            field=models.PositiveIntegerField(default=2000000),
        ),
        migrations.AddField(
            model_name="onlineupdate",
            name="problems",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="onlineupdate",
            name="release_path",
            field=models.TextField(blank=True, help_text="A zip that stands in for GroupLens's download."),
        ),
        migrations.AddField(
            model_name="onlineupdate",
            name="report",
            field=models.JSONField(default=dict, help_text="What the latest request has done so far."),
        ),
        migrations.AddField(
            model_name="onlineupdate",
            name="running_stage",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name="onlineupdate",
            name="stopped_stages",
            field=models.JSONField(default=list, help_text="Those that resuming asks for again."),
        ),
        migrations.AlterField(
            model_name="onlineupdate",
            name="status",
            field=models.TextField(blank=True, help_text="The step under way."),
        ),
    ]
