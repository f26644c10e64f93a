"""The backups that the site takes by itself, and deletes by itself, since they hold members who have left."""

import logging
import re
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.utils import timezone

from catalog.models import Movie
from recsite.core.clock import is_recent
from recsite.ops.backups.archive import STAMP, backups_folder, new_backup_path, write_backup
from recsite.ops.backups.scratch import clear_abandoned

logger = logging.getLogger(__name__)

SCHEDULED, BEFORE_UPGRADE = "scheduled", "before-upgrade"
NAME = re.compile(rf"({SCHEDULED}|{BEFORE_UPGRADE})-([0-9]{{8}}-[0-9]{{6}})\.zip")
INTERVAL = timedelta(hours=23, minutes=30)  # Asked hourly, which makes it the same hour each day.
SPARE_BYTES = 500_000_000


def is_automatic(path: Path) -> bool:
    return bool(NAME.fullmatch(path.name)) and path.parent.resolve() == backups_folder().resolve()


def back_up_if_due() -> None:
    if not settings.BACKUP_DAYS or not Movie.all_objects.exists():
        return
    if any(is_recent(made_at, INTERVAL) for made_at in _backups(SCHEDULED).values()):
        return
    path = new_backup_path(SCHEDULED)
    if shutil.disk_usage(path.parent).free < 2 * _database_bytes() + SPARE_BYTES:
        logger.error("The scheduled backup was not taken, as it could fill the disk at %s.", path.parent)
        return
    write_backup(path, every_model=False)
    prune_backups()


def prune_backups() -> None:
    """Delete the automatic backups that are past their time, and what interrupted backups left behind."""
    for folder in (settings.DATA_DIR, backups_folder()):
        clear_abandoned(folder)
    scheduled, days = _backups(SCHEDULED), settings.BACKUP_DAYS
    # A site that was off for a while, or cannot back up, keeps its last backup for longer.
    newest = max(scheduled, key=scheduled.__getitem__, default=None)
    for path, made_at in (scheduled | _backups(BEFORE_UPGRADE)).items():
        kept_days = days if path in scheduled and path != newest else settings.LONGEST_BACKUP_DAYS
        if timezone.now() - made_at >= timedelta(days=kept_days):
            path.unlink(missing_ok=True)


def _backups(kind: str) -> dict[Path, datetime]:
    """Give when each was made, by its name: copying a folder gives its files new dates."""
    names = {path: NAME.fullmatch(path.name) for path in backups_folder().glob(f"{kind}-*.zip")}
    return {
        path: datetime.strptime(name[2], STAMP).replace(tzinfo=UTC) for path, name in names.items() if name
    }


def _database_bytes() -> int:
    if connection.vendor == "sqlite":
        return Path(connection.settings_dict["NAME"]).stat().st_size
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_database_size(current_database())")
        return cursor.fetchone()[0]
