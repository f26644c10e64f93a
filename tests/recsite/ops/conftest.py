import shutil

import pytest

from tests.processes import POSTGRES_URL, Site
from tests.recordings import once_a_run
from tests.recsite.ops.sites import make_site


@pytest.fixture(scope="package")
def original(tmp_path_factory):
    """A trained site that tests leave unchanged."""

    def make(folder):
        made = make_site(folder)
        return made.data, made.headers, made.backup

    site = Site(tmp_path_factory.mktemp("site"), DATABASE_URL="")
    data, site.headers, site.backup = once_a_run(tmp_path_factory, "original-site", make)
    shutil.copytree(data, site.data)  # Another test process may be copying it while this one has it open.
    return site


@pytest.fixture
def on_sqlite():
    if POSTGRES_URL:
        pytest.skip("It uses SQLite either way, and runs when DATABASE_URL is not set.")


@pytest.fixture
def copy(on_sqlite, original, tmp_path):
    """The same site, from a copy of its data folder."""
    with Site(tmp_path / "copy", DATABASE_URL="") as site:
        shutil.copytree(original.data, site.data)
        yield site
