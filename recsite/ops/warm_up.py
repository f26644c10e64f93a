"""Doing once what is slow only the first time, so that no member waits for it."""

import gc
import logging
import time

from django.contrib.auth.models import AnonymousUser
from django.db import Error, close_old_connections, connections

from catalog.models import Rating
from catalog.search.browse import browse_movies
from catalog.search.filters import filter_choices
from recommender.serving.explaining.explanations import explain_movie
from recommender.serving.live import what_is_live
from recommender.serving.recommendations import top_picks
from recommender.serving.shelves import member_shelves
from recommender.serving.similar import find_similar
from recommender.serving.viewer import Viewer
from recsite.core.database.locks import PREPARING
from recsite.core.memory import return_freed_memory

logger = logging.getLogger(__name__)

REST = 10  # times as long as warming up took, so that a long import of films isn't followed step by step
LONGEST_REST = 60  # Seconds


def warm_up() -> None:
    """Load the model, its compiled code and the search index. A failure must not keep the site down.

    It runs before a fork too, so it must leave no thread running.
    """
    try:
        browse_movies(search="the", limit=1)
        with PREPARING.held(shared=True):
            pass  # A first start gets this far while it trains.
        filter_choices()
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


class Keeper:
    """Warms up again once a model has gone live or a film has changed, and so mostly before a member asks."""

    def __init__(self) -> None:
        self.state: object = None
        self.resting_until = 0.0

    def look(self) -> None:
        try:
            close_old_connections()
            state = what_is_live()
        except Error:
            return  # Requests report an outage.
        self.state = self.state or state
        if state == self.state:
            return
        if (start := time.monotonic()) >= self.resting_until:
            warm_up()
            self.state = state
            self.resting_until = time.monotonic() + min(REST * (time.monotonic() - start), LONGEST_REST)
        # Each change leaves a model behind, and a run of them would otherwise pile up.
        gc.collect()
        return_freed_memory()
