import pytest
from django.db import connection

from recommender.training.pipeline import train_now
from tests.processes import POSTGRES_URL, cut_connections


@pytest.mark.skipif(not POSTGRES_URL, reason="Needs DATABASE_URL.")
@pytest.mark.django_db(transaction=True)
def test_a_run_outlives_a_restart_of_the_database_during_its_mathematics(site):
    restarts = []

    def restart_once(step, share):
        if step.startswith("Fitting:") and not restarts:
            restarts.append(step)
            cut_connections(POSTGRES_URL, dbname=connection.settings_dict["NAME"])

    run = train_now(kind="refresh", progress=restart_once)

    assert restarts
    assert (run.status, run.message) == ("live", "")
