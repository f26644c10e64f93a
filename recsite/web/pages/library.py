"""A member's own lists: ratings, watchlist and hidden films."""

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from catalog.models import Rating, of_visible_movies
from catalog.ratings.lists import read_marks
from catalog.search.own_ratings import ratings_page
from recommender.serving.viewer import Viewer
from recommender.serving.watchlist import count_genres, watchlist_picks
from recsite.core.paging import numbered_page
from recsite.web.pages.cards import Card, pick_cards, show_bans
from recsite.web.pages.forms import RatingsForm, WatchlistForm, genre_choices
from recsite.web.pages.requests import MemberRequest

PAGE_LENGTH = 36


@login_required
@require_safe
def ratings(request: MemberRequest) -> HttpResponse:
    form = RatingsForm(request.GET)
    page = form.fetch(
        lambda cursor: ratings_page(
            request.user,
            search=form.cleaned_data["q"],
            sort=form.cleaned_data["sort"],
            limit=PAGE_LENGTH,
            cursor=cursor,
        )
    )
    rows, next_cursor = page or ([], None)
    marks = read_marks(request.user, (rating.movie_id for rating in rows))
    context = {
        "form": form,
        "cards": [Card(rating.movie, marks[rating.movie_id], note=_when(rating)) for rating in rows],
        "next_cursor": next_cursor,
        "count": of_visible_movies(request.user.ratings.all(), request.user).count(),
    }
    return render(request, "pages/ratings.html", context, status=form.status)


@login_required
@require_safe
def watchlist(request: MemberRequest) -> HttpResponse:
    form, viewer = WatchlistForm(request.GET, request.user), Viewer(request.user)
    page = form.fetch(
        lambda cursor: watchlist_picks(
            viewer,
            search=form.cleaned_data["q"],
            filters=form.movie_filter(),
            sort=form.cleaned_data["sort"],
            limit=PAGE_LENGTH,
            cursor=cursor,
        )
    )
    cards = pick_cards(viewer, page.picks if page else [])
    marks = read_marks(request.user, (card.movie.pk for card in cards))
    for card in cards:
        card.marks, card.shows_runtime = marks[card.movie.pk], True
        if card.marks.rating:
            card.like_probability, card.note = None, _when(card.marks.rating)
    show_bans(viewer, cards)
    by_name, chosen = count_genres(viewer), request.GET.getlist("genre")
    counts = {genre.slug: by_name[genre.name] for genre in form.known.genres}
    genres = [(slug, label) for slug, label in genre_choices(form.known) if counts[slug] or slug in chosen]
    genres.sort(key=lambda genre: -counts[genre[0]])
    context = {"form": form, "page": page, "cards": cards, "count": len(viewer.saved_ids), "genres": genres}
    return render(request, "pages/watchlist.html", context, status=form.status)


@login_required
@require_safe
def hidden(request: MemberRequest) -> HttpResponse:
    hidings = of_visible_movies(request.user.hidden_movies.select_related("movie"), request.user)
    page = numbered_page(request, hidings.order_by("-hidden_at", "-id"), PAGE_LENGTH)
    return render(request, "pages/hidden.html", {"page": page})


def _when(rating: Rating) -> str:
    if not rating.rated_at:
        return ""
    # Translators: a date, in the letters of Django's date filter.
    return _("Rated %(date)s") % {"date": date_format(localtime(rating.rated_at), _("j M Y"))}
