import shutil

import pytest

from tests.processes import POSTGRES_URL, Site
from tests.recsite.ops.sites import make_site


@pytest.fixture(scope="package")
def original(tmp_path_factory):
    """A trained site that tests leave unchanged."""
    return make_site(tmp_path_factory.mktemp("original"))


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
