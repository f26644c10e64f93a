import pytest

from recsite.portability.imports import uploading
from recsite.portability.imports.jobs import work_on_import
from tests.factories import make_movie


@pytest.fixture
def movies(db):
    """A small catalogue, by a short name for each film."""
    return {
        "heat": make_movie("Heat", 1995, ids={"imdb": "tt0113277", "tmdb": "949", "movielens": "6"}),
        "up": make_movie("Up", 2009, ids={"imdb": "tt1049413", "tmdb": "14160"}),
        "amelie": make_movie("Amélie", 2001, ids={"imdb": "tt0211915"}, other_titles=["Le Fabuleux Destin"]),
        "jaws": make_movie("Jaws", 1975, genres=["Horror"], cast=["Roy Scheider"]),
        "emma": make_movie("Emma", 1996, ids={"imdb": "tt0116191"}, directors=["Douglas McGrath"]),
        "emma_tv": make_movie("Emma", 1996, ids={"imdb": "tt0118308"}, directors=["Diarmuid Lawrence"]),
    }


@pytest.fixture
def instant_worker(monkeypatch):
    """Stand in for the broker: a queued import runs at once."""
    monkeypatch.setattr(uploading, "queue_task", lambda task, job_id: work_on_import(job_id))
