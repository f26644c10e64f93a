import os
import re
import subprocess
from pathlib import Path

from tests.recsite.web.api.operations import operations

MANUAL = (Path(__file__).parents[4] / "docs" / "api.md").read_text()


def test_the_curl_walk_goes_from_sign_up_to_a_reason(live_server, trained):
    [walk] = re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL)

    run = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", walk],
        env=os.environ | {"SITE": live_server.url},
        capture_output=True,
        text=True,
    )

    assert run.returncode == 0, run.stderr
    *rated, reason = run.stdout.splitlines()
    assert rated == ["Deadpool", "Safe House", "Green Lantern"]
    assert reason.startswith("Because you liked ")


def test_the_manual_lists_exactly_the_routes_there_are():
    table = MANUAL.partition("## Endpoints")[2].partition("\n## ")[0]

    listed = {re.sub(r"\{\w+\}", "{}", route) for route in re.findall(r"([\w{}/-]+/)`", table)}

    assert listed == {re.sub(r"\{\w+\}", "{}", operation.route) for operation in operations()}
