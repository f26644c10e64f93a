from django.db import migrations
from django.utils import timezone


def remove_imax(apps, schema_editor):
    for genre in apps.get_model("catalog", "Genre").objects.filter(name="IMAX"):
        for movie in genre.movies.all():
            movie.genre_names = [name for name in movie.genre_names if name != genre.name]
            movie.changed_at = timezone.now()
            movie.save(update_fields=["genre_names", "changed_at"])
        genre.delete()


class Migration(migrations.Migration):
    dependencies = [("catalog", "0002_movie_facts")]

    operations = [migrations.RunPython(remove_imax, migrations.RunPython.noop)]
