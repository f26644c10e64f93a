import os
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.servers.basehttp import WSGIRequestHandler
from django.core.signals import request_started

from tests.api_client import ROOT, ApiClient
from tests.recsite.web.api.operations import operations

# It feeds ids from answers back in, so they must not depend on the tests before it.
pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True, reset_sequences=True)]

CONFIG = Path(__file__).with_name("schemathesis.toml")


@pytest.fixture
def secret(live_server, world):
    """A token that comes back whenever the run revokes it."""
    api = ApiClient(world.owner)

    def restore(**_):
        type(api.token).objects.bulk_create([api.token], ignore_conflicts=True)

    request_started.connect(restore)
    yield api.defaults["HTTP_AUTHORIZATION"]
    request_started.disconnect(restore)


@pytest.mark.parametrize("signed_in", [True, pytest.param(False, marks=pytest.mark.any_database)])
def test_schemathesis_finds_nothing(live_server, secret, signed_in, tmp_path, monkeypatch):
    # Otherwise Django's test server stalls for 40 ms an answer on a kept connection.
    monkeypatch.setattr(WSGIRequestHandler, "disable_nagle_algorithm", True)
    command = [sys.executable, "-m", "schemathesis.cli", "--config-file", CONFIG, "run", "--checks=all"]
    command += [f"{live_server.url}{ROOT}schema/", "--no-color"]
    # A visitor mostly meets 401, so the boundaries of every field are tried only when signed in.
    command += (
        [f"--header=Authorization: {secret}"] if signed_in else ["--phases=fuzzing", "--max-examples=10"]
    )

    environment = os.environ | {"PYTHONHASHSEED": "0"}  # What it generates follows the order of sets too.

    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=900)

    assert run.returncode == 0, run.stdout + run.stderr
    assert f"Tested: {len(operations()) - 1}" in run.stdout  # All but the schema itself
    assert ("401 Unauthorized" not in run.stdout) == signed_in
