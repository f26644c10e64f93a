"""Why a member has the chance they have of liking a film."""

from functools import cache
from typing import NamedTuple

import numpy as np
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.translation import get_language
from django.views.decorators.http import require_safe

from catalog.movies.lookup import get_movie_or_404
from recommender.engine.content.naive_bayes import Smoothing
from recommender.engine.explain.explanation import Update
from recommender.serving.explaining.explanations import NamedStep, explain_movie
from recommender.serving.viewer import EVEN_PROBABILITY, Viewer
from recsite.web.pages.drawings import Square, chance_bar, unit_squares
from recsite.web.pages.requests import MemberRequest

# The worked example: of five likes and five dislikes, how many are action, and how many have Ryan Reynolds.
EXAMPLE_TOTALS, EXAMPLE_COUNTS = np.array([5, 5]), np.array([[3, 1], [4, 1]])


class DrawnStep(NamedTuple):
    step: NamedStep
    bar: dict[str, str]
    squares: list[Square]  # As counted and then with caution, for a step that has counts


@login_required
@require_safe
def why(request: MemberRequest, pk: int) -> HttpResponse:
    movie, viewer = get_movie_or_404(request.user, pk), Viewer(request.user)
    if movie.pk != pk:
        return redirect("why", movie.pk, permanent=True)
    explanation = explain_movie(viewer, movie)
    context = {
        "movie": movie,
        "viewer": viewer,
        "pick": explanation.pick,
        "is_rated": pk in viewer.ratings.movie_ids,
        "steps": [_draw(step) for step in explanation.steps],
        "example": _example_html(get_language()),
    }
    return render(request, "pages/why.html", context)


def _draw(step: NamedStep) -> DrawnStep:
    if not step.counted:
        return DrawnStep(step, chance_bar(step), [])
    bare = Update(step.before, step.counted.if_liked, step.counted.if_disliked)
    return DrawnStep(step, chance_bar(step), unit_squares(bare, step))


def worked_example(alpha: float) -> list[Update]:
    """Take the example's evidence in turn, with Laplace smoothing of this strength."""
    updates: list[Update] = []
    for if_liked, if_disliked in (
        Smoothing.laplace(2, alpha).estimate(EXAMPLE_COUNTS, EXAMPLE_TOTALS).tolist()
    ):
        updates.append(Update(updates[-1].after if updates else EVEN_PROBABILITY, if_liked, if_disliked))
    return updates


@cache
def _example_html(language: str) -> str:
    """It is the same for everyone who reads that language."""
    bare, smoothed = (unit_squares(*worked_example(alpha)) for alpha in (0, 1))
    return render_to_string("pages/_worked_example.html", {"bare": bare, "smoothed": smoothed})
