import django.core.validators
from django.db import migrations, models

from catalog.models.movies import name_key


def fill_in(apps, schema_editor):
    movies = apps.get_model("catalog", "Movie").objects.filter(credits_model_labelled=True)
    for movie in movies:
        movie.labelled_fields = [name for name in ("cast", "directors") if name not in movie.edited_fields]
        movie.save(update_fields=["labelled_fields"])
    people = apps.get_model("catalog", "Person").objects.values_list("name", "id")
    with schema_editor.connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE catalog_person SET name_key = %s WHERE id = %s",
            [(name_key(name), pk) for name, pk in people],
        )


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="credit",
            name="billing",
            field=models.PositiveSmallIntegerField(
                blank=True, help_text="A lead's place, from 0.", null=True
            ),
        ),
        migrations.AddField(
            model_name="dataset",
            name="starter_edition",
            field=models.CharField(
                blank=True,
                editable=False,
                help_text="The starter catalogue that the sample last got.",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="movie",
            name="keywords",
            field=models.JSONField(blank=True, default=list, help_text="Subjects and moods, in lower case."),
        ),
        migrations.AddField(
            model_name="movie",
            name="korean_title",
            field=models.CharField(blank=True, help_text="Its release title in Korea.", max_length=500),
        ),
        migrations.AddField(
            model_name="movie",
            name="labelled_fields",
            field=models.JSONField(
                default=list,
                editable=False,
                help_text="What a language model recalled, and any source may replace.",
            ),
        ),
        migrations.AddField(
            model_name="movie",
            name="minimum_age",
            field=models.PositiveSmallIntegerField(
                blank=True,
                help_text="In years.",
                null=True,
                validators=[django.core.validators.MaxValueValidator(18)],
            ),
        ),
        migrations.AddField(
            model_name="movie",
            name="reputation",
            field=models.FloatField(
                blank=True,
                help_text="The mean stars to expect, judged without ratings.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(0.5),
                    django.core.validators.MaxValueValidator(5),
                ],
            ),
        ),
        migrations.AddField(
            model_name="movie",
            name="series",
            field=models.CharField(blank=True, help_text="The story that it is a part of.", max_length=200),
        ),
        migrations.AddField(
            model_name="movie",
            name="series_part",
            field=models.PositiveSmallIntegerField(blank=True, help_text="In order of release.", null=True),
        ),
        migrations.AddField(
            model_name="person",
            name="korean_name",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="person",
            name="name_key",
            field=models.CharField(db_index=True, default="", editable=False, max_length=200),
        ),
        migrations.AddField(
            model_name="person",
            name="qualifier",
            field=models.CharField(
                blank=True, help_text="For a namesake, such as “director”.", max_length=60
            ),
        ),
        migrations.AddField(
            model_name="person",
            name="wikidata_id",
            field=models.CharField(blank=True, db_index=True, max_length=20),
        ),
        migrations.RunPython(fill_in),
        migrations.RemoveField(
            model_name="movie",
            name="credits_model_labelled",
        ),
    ]
