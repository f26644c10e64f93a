import sqlite3
import zipfile
from contextlib import closing
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from recsite.ops.backups.archive import STAMP
from recsite.ops.backups.automatic import back_up_if_due, prune_backups
from recsite.ops.backups.scratch import scratch_folder
from tests.recommender.training.steps import retrain_on_more


@pytest.fixture
def backups(settings, tmp_path):
    settings.DATA_DIR = tmp_path / "data"
    (settings.DATA_DIR / "backups").mkdir(parents=True)
    return settings.DATA_DIR / "backups"


def aged(folder, label, days):
    path = folder / f"{label}-{timezone.now() - timedelta(days=days):{STAMP}}.zip"
    path.touch()
    return path


def test_only_automatic_backups_are_deleted_each_after_its_time(backups):
    kept = [
        ("scheduled", 1),
        ("scheduled", 6.9),
        ("before-upgrade", 29),
        ("recsite", 900),
        ("scheduled-x", 99),
    ]
    expected = {aged(backups, *backup) for backup in kept}
    aged(backups, "scheduled", 7.1)
    aged(backups, "before-upgrade", 31)

    prune_backups()

    assert set(backups.iterdir()) == expected


@pytest.mark.parametrize(("days", "is_kept"), [(20, True), (31, False)])
def test_the_last_backup_of_a_site_that_was_off_lasts_longer_but_not_for_ever(backups, days, is_kept):
    last = aged(backups, "scheduled", days)
    prune_backups()

    assert last.exists() == is_kept


def test_the_owner_cannot_take_an_automatic_name_by_mistake(backups):
    with pytest.raises(CommandError, match="would be deleted"):
        call_command("backup", backups / "scheduled-20200101-000000.zip")


def test_what_an_interrupted_backup_left_is_cleared_wherever_it_is(backups, tmp_path):
    left = [backups / ".backup-a", backups.parent / ".backup-b", tmp_path / ".backup-c"]
    for folder in left:
        folder.mkdir()
        (folder / "recsite.sqlite3").touch()
    (backups.parent / ".backup-c.link").symlink_to(left[2])

    with scratch_folder(backups) as in_use:
        prune_backups()
        assert in_use.exists()

    assert not list(tmp_path.rglob(".backup-*"))


def test_one_backup_a_day_is_taken_with_the_live_model_alone(
    on_sqlite, transactional_db, trained, backups, settings, tmp_path
):
    live = retrain_on_more().version
    settings.BACKUP_DAYS = 0
    back_up_if_due()
    assert not list(backups.iterdir())

    settings.BACKUP_DAYS = 7
    earlier = {aged(backups, "scheduled", days) for days in (1, -30)}
    back_up_if_due()
    back_up_if_due()

    [path] = set(backups.iterdir()) - earlier
    with zipfile.ZipFile(path) as backup:
        assert {name.split("/")[2] for name in backup.namelist() if "models/" in name} == {live.key}
        with closing(sqlite3.connect(backup.extract("recsite.sqlite3", tmp_path))) as database:
            assert database.execute("SELECT id FROM recommender_modelversion").fetchall() == [(live.pk,)]
