import pytest
from django.core.cache import cache
from hypothesis import settings as hypothesis_settings

from recommender.training.pipeline import train_now
from tests.factories import make_user, rate
from tests.planted import plant_site

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
hypothesis_settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark what needs a browser as slow, and what is worth repeating on PostgreSQL and Redis."""
    for item in items:
        uses = {*getattr(item, "fixturenames", ()), *(mark.name for mark in item.iter_markers())}
        if "browser" in uses:
            item.add_marker("slow")
        elif uses & {"db", "transactional_db", "django_db", "slow"} and "on_sqlite" not in uses:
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


@pytest.fixture
def site(db):
    """The planted catalogue and its raters, with no model yet."""
    return plant_site()


@pytest.fixture
def trained(site):
    train_now(kind="refresh")
    return site


@pytest.fixture
def fan(member, site):
    """The member, who likes three action films with Ryan Reynolds and dislikes two romances."""
    rate(member, dict.fromkeys(site.reynolds[:3], 5) | dict.fromkeys(site.romance[:2], 1.5))
    return member
