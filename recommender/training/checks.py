"""What a new version must pass before it goes live."""

from __future__ import annotations

import numpy as np
from django.contrib.admin.models import DELETION, LogEntry
from django.contrib.contenttypes.models import ContentType
from django.utils.translation import gettext as _

from catalog.models import Movie
from recommender.engine.data import TrainingData
from recommender.engine.member import Member
from recommender.engine.model import Model
from recommender.models import ModelVersion, TrainingRun
from recommender.training.runs.queue import counted_ratings

COLLAPSE_SHARE = 0.5
FEWEST_TO_COLLAPSE = 100  # Below this, halving is an evening's tidying.
PROBED_MEMBERS = 5


class BrokenModel(Exception):
    """The new model loads, but its answers are unusable."""


def check_scoring(model: Model, training_data: TrainingData) -> None:
    """Score a few real members and one with no ratings, as the site would."""
    ratings, n_movies = training_data.ratings, len(training_data.movies)
    members = np.append(np.arange(min(ratings.n_members, PROBED_MEMBERS)), ratings.n_members)
    for history in ratings.histories(members):
        member = Member(model, history)
        picks = member.rank(None, 10)
        stars, like_probability = member.predict(picks)
        if len(history) < n_movies and not len(picks):
            raise BrokenModel(_("The new model gives an empty list."))
        if not (
            np.isfinite([member.score(picks), stars]).all()
            and ((like_probability >= 0) & (like_probability <= 1)).all()
        ):
            raise BrokenModel(_("The new model gives scores that are not numbers."))


def find_collapse(run: TrainingRun, live: ModelVersion) -> str:
    """Say what has gone missing since the live version, or nothing.

    Every removal made through the site also takes the ratings out of their films' spreads. So the
    spreads tell how many ratings there should be, and only a loss that bypassed the site falls short.
    """
    ratings_before, movies_before = live.run.n_ratings or 0, live.run.n_movies or 0
    n_ratings, n_movies = run.n_ratings or 0, run.n_movies or 0
    if _collapsed(n_movies, movies_before) and _collapsed(n_movies, movies_before - _deleted_movies(live)):
        return _("There are %(n_movies)s films, where %(version)s had %(movies_before)s.") % {
            "n_movies": f"{n_movies:,}",
            "version": str(live).lower(),
            "movies_before": f"{movies_before:,}",
        }
    if _collapsed(n_ratings, ratings_before) and _collapsed(n_ratings, counted_ratings()):
        return _(
            "There are %(n_ratings)s ratings, where %(version)s had %(ratings_before)s, and "
            "they were not removed through the site."
        ) % {
            "n_ratings": f"{n_ratings:,}",
            "version": str(live).lower(),
            "ratings_before": f"{ratings_before:,}",
        }
    return ""


def _collapsed(now: int, before: int) -> bool:
    return before >= FEWEST_TO_COLLAPSE and now < COLLAPSE_SHARE * before


def _deleted_movies(live: ModelVersion) -> int:
    return LogEntry.objects.filter(
        content_type=ContentType.objects.get_for_model(Movie),
        action_flag=DELETION,
        action_time__gt=live.run.started_at,
    ).count()
