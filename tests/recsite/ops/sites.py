"""A small trained site. To keep one in this version's format, for later versions to open:

python -m tests.recsite.ops.sites
"""

import shutil
import tempfile
import tomllib
from pathlib import Path

from tests.processes import ROOT, Site

OLD_FOLDERS = Path(__file__).with_name("old_folders")
PLANT = """
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from recommender.feedback.movie_nights import start_night
from recommender.training.pipeline import train_now
from recsite.accounts.devices.tokens import create_token
from tests.factories import make_user, rate
from tests.planted import plant_site

site, maya = plant_site(), make_user("maya")
rate(maya, dict.fromkeys(site.reynolds[:3], 5) | dict.fromkeys(site.romance[:2], 1.5))
start_night(user=maya, name="Tab\\t, \\\\N, 'quotes' and 기생충")
default_storage.save("uploads/kept.csv", ContentFile(b"title,rating"))
train_now(kind="refresh")
print(create_token(user=maya)[1])
"""


def make_site(folder):
    """Give a site on SQLite, with its `backup` file and the `headers` of the member maya."""
    site = Site(folder, DATABASE_URL="")
    site.run("migrate", "--skip-checks")
    site.headers = {"Authorization": f"Bearer {site.python(PLANT)}"}
    site.backup = site.run("backup", site.folder).stdout.strip()
    return site


if __name__ == "__main__":
    OLD_FOLDERS.mkdir(exist_ok=True)
    release = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    with tempfile.TemporaryDirectory() as scratch:
        # Unzipped, a backup is a data folder without its key and caches.
        print(shutil.copyfile(make_site(scratch).backup, OLD_FOLDERS / f"{release}.zip"))
