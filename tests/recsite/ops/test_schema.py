import json

import pytest

from tests.processes import Site

pytestmark = pytest.mark.slow

DESCRIBE = """
import json
from django.db import connection
from recsite.ops.upgrades import upgrade_database

upgrade_database(lambda text: None)
about, tables = connection.introspection, {}
with connection.cursor() as cursor:
    for table in about.table_names():
        columns = about.get_table_description(cursor, table)
        constraints = about.get_constraints(cursor, table).values()
        cursor.execute(f"SELECT COUNT(*) FROM {table}")
        tables[table] = {
            "rows": cursor.fetchone()[0],
            "columns": {one.name: [one.type_code, one.null_ok, one.default] for one in columns},
            "constraints": sorted(json.dumps(constraint, sort_keys=True) for constraint in constraints),
        }
print(json.dumps(tables))
"""


def test_a_new_database_is_just_as_migrating_would_leave_it(on_sqlite, tmp_path):
    with Site(tmp_path / "created") as created, Site(tmp_path / "migrated") as migrated:
        migrated.run("migrate")

        assert json.loads(created.python(DESCRIBE)) == json.loads(migrated.python(DESCRIBE))
        created.run("migrate", "--check")
