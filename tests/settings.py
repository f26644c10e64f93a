"""The site's settings, with a throw-away data folder and quick password hashing."""

import atexit
import gc
import os
import shutil
import tempfile
from urllib.parse import urlsplit

gc.set_threshold(10_000)  # As the site’s own command does
os.environ["RECSITE_DATA_DIR"] = tempfile.mkdtemp(prefix="recsite-tests-")
atexit.register(shutil.rmtree, os.environ["RECSITE_DATA_DIR"], ignore_errors=True)
os.environ.setdefault("NUMBA_CACHE_DIR", "")  # Beside the source, so that each run and site need not compile.

from recsite.settings import *  # noqa: F403
from recsite.settings import ALLOWED_HOSTS, CACHES, DATA_DIR, DATABASES, REDIS_URL

ALLOWED_HOSTS = [*ALLOWED_HOSTS, "testserver"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WIKIDATA_URL = WIKIPEDIA_URL = TMDB_URL = MOVIELENS_URL = ""  # No test may reach a real service.
# Parallel test processes each clear the cache, so each has a Redis database of its own.
if REDIS_URL and (worker := os.environ.get("PYTEST_XDIST_WORKER")):
    REDIS_URL = CELERY_BROKER_URL = urlsplit(REDIS_URL)._replace(path=worker.replace("gw", "/")).geturl()
    CACHES["default"]["OPTIONS"]["redis_url"] = REDIS_URL
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that threads and the live server each get a real connection.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
