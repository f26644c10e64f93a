import gc
import shutil
from copy import deepcopy
from types import SimpleNamespace

import pytest
from django.core.cache import cache
from django.db import transaction
from django.test import override_settings
from hypothesis import settings as hypothesis_settings

from catalog.ratings.statistics import recount_spreads, update_sort_keys
from recommender.models import ModelVersion
from recommender.models.training import new_key
from recommender.training.pipeline import train_now
from recommender.training.registry.storage import MODELS, open_version
from tests.factories import make_user, rate
from tests.planted import plant_raters, plant_site
from tests.recordings import Recording, once_a_run

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
hypothesis_settings.load_profile("seeded")
_DATABASE_USES = {"db", "transactional_db", "django_db", "original"}


def pytest_collection_finish():
    """Spare the collector searching all that was imported, again and again."""
    gc.freeze()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark what needs a browser as slow, and what is worth repeating on PostgreSQL and Redis."""
    for item in items:
        uses = {*getattr(item, "fixturenames", ()), *(mark.name for mark in item.iter_markers())}
        if "browser" in uses:
            item.add_marker("slow")
        elif uses & _DATABASE_USES and not uses & {"on_sqlite", "any_database"}:
            item.add_marker("database")


@pytest.fixture(autouse=True)
def _own_files_and_cache(settings, tmp_path_factory):
    settings.MEDIA_ROOT = tmp_path_factory.mktemp("files")
    cache.clear()


@pytest.fixture
def member(db):
    return make_user("maya")


@pytest.fixture
def stranger(db):
    return make_user("sam")


@pytest.fixture
def member_client(client, member):
    client.force_login(member)
    return client


@pytest.fixture(scope="session")
def _planted(django_db_setup, django_db_blocker, tmp_path_factory):
    """The planted site, and what training adds to it. Tests get copies."""

    def record(folder):
        with django_db_blocker.unblock(), override_settings(MEDIA_ROOT=folder), transaction.atomic():
            with Recording(1) as untrained:
                movies = plant_site()
            with Recording(2) as training:
                plant_raters(movies, range(24, 80))  # The networks learn only from 1,000 ratings or more.
                version = train_now(kind="refresh").version
            network = open_version(version).blend.network
            assert network.last.any()
            assert network.linear.any()
            transaction.set_rollback(True)
        files = folder / MODELS / version.key
        return SimpleNamespace(movies=movies, untrained=untrained, training=training, files=files)

    return once_a_run(tmp_path_factory, "planted", record)


@pytest.fixture
def site(_planted, db):
    """The planted catalogue and its first 24 raters, with no model yet."""
    with transaction.atomic():
        _planted.untrained.replay()
    return deepcopy(_planted.movies)


@pytest.fixture
def trained(_planted, site, settings):
    """The site with 80 raters, and a model with trained networks. It has seen none of a test's own rows."""
    key = new_key()  # Or this process would go on with the model as an earlier test left it.
    shutil.copytree(_planted.files, settings.MEDIA_ROOT / MODELS / key)
    with transaction.atomic():
        _planted.training.replay()
        ModelVersion.objects.update(key=key)
        recount_spreads()
    update_sort_keys()
    return site


@pytest.fixture
def fan(member, site):
    """The member, who likes three action films with Ryan Reynolds and dislikes two romances."""
    rate(member, dict.fromkeys(site.reynolds[:3], 5) | dict.fromkeys(site.romance[:2], 1.5))
    return member
