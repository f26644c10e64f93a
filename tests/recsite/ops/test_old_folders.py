"""Every released version's data folder must open. Never remake one of these: write a migration."""

import zipfile

import pytest
import requests

from tests.factories import PASSWORD
from tests.processes import Site
from tests.recsite.ops.sites import OLD_FOLDERS

pytestmark = pytest.mark.slow

READ_EVERY_TABLE = """
from django.apps import apps
for model in apps.get_models():
    list(model._base_manager.all())
"""


@pytest.mark.parametrize("folder", sorted(OLD_FOLDERS.glob("*.zip")), ids=lambda path: path.stem)
def test_an_earlier_versions_folder_opens_and_recommends(on_sqlite, folder, tmp_path):
    with Site(tmp_path, DATABASE_URL="") as site:
        zipfile.ZipFile(folder).extractall(site.data)
        server = site.serve()
        site.python(READ_EVERY_TABLE)
        api = f"{site.url}/api/v1"
        token = requests.post(f"{api}/auth/login/", json={"username": "maya", "password": PASSWORD}).json()[
            "token"
        ]

        def read(path):
            return requests.get(f"{api}/{path}", headers={"Authorization": f"Bearer {token}"}).json()[
                "results"
            ]

        assert sorted(rating["stars"] for rating in read("ratings/")) == [1.5, 1.5, 5, 5, 5]
        # If the model's format has changed since, the site retrains by itself.
        server.wait_until(lambda: any(pick["reason"]["movies"] for pick in read("recommendations/")), 180)
