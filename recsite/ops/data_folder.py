"""Keeping the data folder fit to be copied, and noticing a copy that isn't whole."""

import logging
from contextlib import suppress

from django.conf import settings
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.db import DatabaseError, connection

from catalog.models import Movie
from recommender.models import TrainingRun

logger = logging.getLogger(__name__)
CHECKPOINT_WAIT_MILLISECONDS = 2000  # For a command that is still reading.


def refuse_models_without_database() -> None:
    """The first training run would delete the models, as they belong to no version that it knows."""
    tables = connection.introspection.table_names()
    if any(model._meta.db_table in tables and model._base_manager.exists() for model in (Movie, TrainingRun)):
        return
    with suppress(FileNotFoundError):
        if default_storage.listdir("models")[0]:
            place = getattr(default_storage, "bucket_name", None) or settings.MEDIA_ROOT
            raise CommandError(
                f"There are trained models in {place}, but the database {connection.settings_dict['NAME']} "
                "is missing or empty, as after a copy that was cut short. Nothing was changed. Copy the "
                "database too, check DATABASE_URL, or run `restore`. To start afresh, delete models/ there."
            )


def checkpoint() -> None:
    """Move SQLite's write-ahead log into the database's own file, so that a copy of that file is whole."""
    if connection.vendor != "sqlite":
        return
    try:
        with connection.cursor() as cursor:
            cursor.execute(f"PRAGMA busy_timeout={CHECKPOINT_WAIT_MILLISECONDS}")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            if cursor.fetchone()[0]:
                logger.warning("Another process is using the database, so its -wal file is still needed.")
    except DatabaseError as error:
        logger.warning("The database's -wal file is still needed: %s", error)
    connection.close()
