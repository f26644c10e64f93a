import pytest
from django.db import connection, connections

from recommender.training.runs.presence import being_present, is_anyone_present

pytestmark = pytest.mark.django_db


def test_the_database_server_gives_up_on_a_vanished_host_well_within_half_a_minute(monkeypatch):
    if connection.vendor != "postgresql" or not connection.settings_dict["HOST"]:
        pytest.skip("Only PostgreSQL over a network has other hosts.")
    own = connections.create_connection(connection.alias)
    monkeypatch.setattr(connections, "create_connection", lambda alias: own)

    with being_present(), own.cursor() as cursor:
        cursor.execute("SELECT setting::int FROM pg_settings WHERE name ~ '^tcp_keepalives' ORDER BY name")
        count, idle, interval = (row[0] for row in cursor.fetchall())
        assert is_anyone_present()

    assert 0 < idle + count * interval <= 25
