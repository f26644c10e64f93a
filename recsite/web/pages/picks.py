"""“For you”, and the first run of films that leads to it."""

from dataclasses import replace

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from catalog.ratings.lists import MovieMarks, read_marks
from catalog.search.browse import browse_movies
from recommender.feedback.voting import due_movies
from recommender.serving.for_you import for_you_page
from recommender.serving.onboarding import GOAL, next_questions
from recommender.serving.viewer import Viewer
from recsite.web.pages.cards import Card, movie_cards, pick_cards
from recsite.web.pages.forms import ForYouForm, SearchForm
from recsite.web.pages.requests import MemberRequest

TOP_PICKS, LATER_PICKS, MATCHES, MOST_ASKED = 12, 24, 6, 2


@login_required
@require_safe
def for_you(request: MemberRequest) -> HttpResponse:
    form, viewer = ForYouForm(request.GET, request.user), Viewer(request.user, averages=False)
    page = form.fetch(
        lambda cursor: for_you_page(viewer, form.options(), top=TOP_PICKS, limit=LATER_PICKS, cursor=cursor)
    )
    context = {"form": form, "viewer": viewer, "page": page, "rated": len(viewer.ratings.stars), "goal": GOAL}
    if page:
        context["cards"] = pick_cards(viewer, page.picks)
        context["saved"] = [
            replace(card, marks=MovieMarks(on_watchlist=True))
            for card in pick_cards(viewer, page.watchlist, reasons=False)
        ]
        context["shelves"] = [
            (shelf, pick_cards(viewer, shelf.picks, reasons=False)) for shelf in page.shelves
        ]
    due = due_movies(request.user, MOST_ASKED)
    marks = read_marks(request.user, (movie.pk for movie in due))
    context["asked"] = [Card(movie, marks[movie.pk]) for movie in due]
    return render(request, "pages/for_you.html", context, status=form.status)


@login_required
@require_safe
def onboarding(request: MemberRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    context = {"form": form, "run": next_questions(Viewer(request.user), limit=3)}
    if form.is_valid() and (query := form.cleaned_data["q"]):
        context["cards"] = movie_cards(
            request.user, browse_movies(search=query, limit=MATCHES, user=request.user)
        )
    return render(request, "pages/onboarding.html", context, status=form.status)
