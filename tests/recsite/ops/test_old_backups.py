"""A released version's backup must restore whole. Never remake one of these: write a migration.

0.1.0 wrote its own from its old folder, once maya had a row of every kind and every setting was overridden.
"""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.processes import Site

pytestmark = pytest.mark.slow

BACKUP = Path(__file__).with_name("old_backups") / "0.1.0.zip"
REWRITTEN = {
    ("catalog_import", "lease_until"),
    ("catalog_movie", "credits_model_labelled"),
    ("recommender_modelversion", "settings"),
    ("recommender_trainingplan", "overrides"),
    ("recommender_trainingplan", "tuned"),
}
READ_SETTINGS = """
import json
from recommender.engine.settings import Settings
plan = TrainingPlan.objects.get()
stored = [plan.overrides, plan.tuned, ModelVersion.objects.get().settings]
print(json.dumps([{name: Settings.from_dict(one).to_dict()[name] for name in one} for one in stored]))
"""


def tables(path):
    with closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        names = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: [dict(row) for row in database.execute(f"SELECT * FROM {name}")] for name in names}


def test_the_first_releases_backup_keeps_every_row_file_and_setting(on_sqlite, tmp_path):
    old = tmp_path / "old"
    zipfile.ZipFile(BACKUP).extractall(old)
    with Site(tmp_path, DATABASE_URL="") as site:
        site.run("restore", BACKUP)
        overrides, tuned, live = json.loads(site.python(READ_SETTINGS))

    before, after = tables(old / "recsite.sqlite3"), tables(site.data / "recsite.sqlite3")
    [removal] = before.pop("catalog_ratingremoval")
    assert any(row["subject"] == str(removal["movie_id"]) for row in after["catalog_change"])
    del before["sqlite_sequence"]
    kept = {(name, row["id"]): row for name in before if before[name] for row in after[name]}
    changed = {
        (name, column)
        for name, rows in before.items()
        for row in rows
        for column, _ in row.items() - kept[name, row["id"]].items()
    }
    assert changed == REWRITTEN
    for file in filter(Path.is_file, (old / "files").rglob("*")):
        assert (site.data / file.relative_to(old)).read_bytes() == file.read_bytes()
    chosen = json.loads(before["recommender_trainingplan"][0]["overrides"])
    chosen["weight_decay"] = chosen.pop("blend_restraint")
    assert (overrides, tuned, live["weight_decay"]) == (chosen, {"weight_decay": 0.5}, 1)
