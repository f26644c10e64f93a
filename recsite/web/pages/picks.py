"""“For you”, and the first run of films that leads to it."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from catalog.search.browse import browse_movies
from recommender.serving.onboarding import GOAL, next_questions
from recommender.serving.recommendations import recommend_movies
from recommender.serving.shelves import member_shelves
from recommender.serving.viewer import Viewer
from recsite.web.pages.cards import movie_cards, pick_cards
from recsite.web.pages.forms import ForYouForm, SearchForm
from recsite.web.pages.requests import MemberRequest, members_only

TOP_PICKS, LATER_PICKS, MATCHES = 12, 24, 6


@members_only
@require_safe
def for_you(request: MemberRequest) -> HttpResponse:
    form, viewer = ForYouForm(request.GET, request.user), Viewer(request.user)
    page = form.fetch(
        lambda cursor: recommend_movies(
            viewer, form.options(), limit=LATER_PICKS if cursor else TOP_PICKS, cursor=cursor
        )
    )
    context = {"form": form, "viewer": viewer, "page": page, "rated": len(viewer.ratings.stars), "goal": GOAL}
    if page:
        context["cards"] = pick_cards(viewer, page.picks)
    if page and not form.cleaned_data["cursor"]:
        shelves = member_shelves(viewer, form.options(), shown=[pick.movie.pk for pick in page.picks])
        context["shelves"] = [(shelf, pick_cards(viewer, shelf.picks)) for shelf in shelves]
    return render(request, "pages/for_you.html", context, status=form.status)


@members_only
@require_safe
def onboarding(request: MemberRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    context = {"form": form, "run": next_questions(Viewer(request.user), limit=3)}
    if form.is_valid() and (query := form.cleaned_data["q"]):
        context["cards"] = movie_cards(
            request.user, browse_movies(search=query, limit=MATCHES, user=request.user)
        )
    return render(request, "pages/onboarding.html", context, status=form.status)
