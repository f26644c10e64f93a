import pytest
from django.db import connection

from recsite.core.database.locks import Lock


def test_on_postgresql_a_lock_is_an_open_transactions_which_a_pooler_cannot_hand_on(transactional_db):
    if connection.vendor != "postgresql":
        pytest.skip("Needs DATABASE_URL.")
    lock = Lock("test")
    holder = (
        "SELECT state, backend_xmin FROM pg_stat_activity JOIN pg_locks USING (pid) WHERE objid::bigint = %s"
    )

    with lock.held(), connection.cursor() as cursor:
        cursor.execute(f"{holder} AND datname = current_database()", [lock.key])
        assert cursor.fetchall() == [("idle in transaction", None)]
    assert not lock.is_held()
