"""Doing once what is slow only the first time, so that no member waits for it."""

import logging

from django.contrib.auth.models import AnonymousUser
from django.db import connections

from catalog.models import Rating
from catalog.search.browse import browse_movies
from recommender.serving.explaining.explanations import explain_movie
from recommender.serving.recommendations import top_picks
from recommender.serving.shelves import member_shelves
from recommender.serving.similar import find_similar
from recommender.serving.viewer import Viewer
from recsite.core.database.locks import PREPARING

logger = logging.getLogger(__name__)


def warm_up() -> None:
    """Load the model, its compiled code and the search index. A failure must not keep the site down.

    It runs before a fork too, so it must leave no thread running.
    """
    try:
        browse_movies(search="the", limit=1)
        with PREPARING.held(shared=True):
            pass  # A first start gets this far while it trains.
        rating = Rating.objects.select_related("user").last()
        viewer = Viewer(rating.user if rating else AnonymousUser(), present=False)
        member_shelves(viewer)
        for pick in top_picks(viewer, limit=1):
            explain_movie(viewer, pick.movie)
            find_similar(viewer, pick.movie, limit=1)
    except Exception:
        logger.exception("Warming up failed")
    finally:
        connections.close_all()
