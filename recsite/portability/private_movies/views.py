from typing import Any, cast

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import BadRequest, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe

from catalog.models import FIRST_YEAR, LAST_YEAR, OutsideId
from catalog.movies.lookup import get_movie_or_404
from catalog.movies.private import (
    LikelyMoviesError,
    add_private_movie,
    delete_private_movie,
    likely_movies,
    merge_private_movie,
    private_movies,
)
from catalog.movies.records import MAX_RUNTIME, MAX_TITLE, MovieRecord, split_names
from catalog.search.filters import filter_choices
from catalog.search.matching import read_imdb_id
from recsite.accounts.models import User
from recsite.core.paging import numbered_page
from recsite.core.presses.confirming import ask_first
from recsite.portability.candidates import describe_candidates, search_candidates
from recsite.portability.forms import ReviewForm
from recsite.portability.views import reads_and_posts

MOVIES_A_PAGE = 100


class PrivateMovieForm(forms.Form):
    title = forms.CharField(label=gettext_lazy("Title"), max_length=MAX_TITLE)
    year = forms.IntegerField(label=gettext_lazy("Year"), min_value=FIRST_YEAR, max_value=LAST_YEAR)
    directors = forms.CharField(
        label=gettext_lazy("Directors (optional)"),
        required=False,
        max_length=500,
        help_text=gettext_lazy("With a comma between names."),
    )
    runtime = forms.IntegerField(
        label=gettext_lazy("Length in minutes (optional)"), required=False, min_value=1, max_value=MAX_RUNTIME
    )
    imdb_id = forms.CharField(
        label=gettext_lazy("IMDb address or id (optional)"),
        required=False,
        max_length=200,
        help_text=gettext_lazy(
            "With it, the film is recognised under any title when it reaches the catalogue."
        ),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["genres"] = forms.MultipleChoiceField(
            label=_("Genres (optional)"),
            choices=[(genre.name, genre) for genre in filter_choices().genres],
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )

    def clean_imdb_id(self) -> str:
        if (text := self.cleaned_data["imdb_id"]) and not read_imdb_id(text):
            raise ValidationError(_("Give an id such as tt0133093, or the film’s address at IMDb."))
        return read_imdb_id(text) or ""

    def record(self) -> MovieRecord:
        given = self.cleaned_data
        return MovieRecord(
            given["title"],
            given["year"],
            {OutsideId.IMDB: given["imdb_id"]},
            genres=given["genres"],
            directors=split_names(given["directors"]),
            runtime=given["runtime"],
        )


@login_required
@require_safe
def index(request: HttpRequest) -> HttpResponse:
    movies = private_movies(cast(User, request.user)).order_by("-id")
    page = numbered_page(request, movies, MOVIES_A_PAGE)
    return render(request, "portability/private_movies.html", {"page": page})


@login_required
@reads_and_posts
def add(request: HttpRequest) -> HttpResponse:
    user, context = cast(User, request.user), dict[str, object]()
    typed = {"title": request.GET.get("title", "")[:MAX_TITLE]}
    form = PrivateMovieForm(request.POST if request.method == "POST" else None, initial=typed)
    if form.is_valid():
        try:
            return redirect(
                add_private_movie(user=user, record=form.record(), anyway="anyway" in request.POST)
            )
        except LikelyMoviesError as likely:
            context = {"likely": likely, "movies": describe_candidates(user, likely.movie_ids)}
        except ValidationError as error:
            form.add_error(None, error)
    status = 400 if form.errors else 200
    return render(request, "portability/add_movie.html", {"form": form, **context}, status=status)


@login_required
@reads_and_posts
def merge(request: HttpRequest, pk: int) -> HttpResponse:
    user = cast(User, request.user)
    if not (movie := get_movie_or_404(user, pk)).is_private:  # It has been merged meanwhile.
        return redirect(movie)
    if request.method == "POST":
        form = ReviewForm(request.POST)
        if not (form.is_valid() and form.cleaned_data["movie"]):
            raise BadRequest
        real = get_movie_or_404(user, form.cleaned_data["movie"])
        try:
            merge_private_movie(movie=movie, into=real)
        except ValidationError as error:
            raise BadRequest from error
        messages.success(
            request, _("What you said of “%(title)s” is now on this film.") % {"title": movie.title}
        )
        return redirect(real)
    likely = () if "q" in request.GET else likely_movies(movie).choices
    search, movies = search_candidates(user, request.GET.get("q", movie.title), likely)
    context = {
        "movie": movie,
        "search": search,
        "movies": [other for other in movies if not other.is_private],
    }
    return render(request, "portability/merge_movie.html", context)


@login_required
@reads_and_posts
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    user = cast(User, request.user)
    movie = get_object_or_404(private_movies(user), pk=pk)
    if asking := ask_first(
        request,
        question=_("Delete “%(title)s”?") % {"title": movie.title},
        text=_("Your rating of it goes too, and it leaves your lists. This cannot be undone."),
        button=_("Delete the film"),
        back=movie.get_absolute_url(),
    ):
        return asking
    delete_private_movie(user=user, movie=movie)
    messages.success(request, _("“%(title)s” is deleted.") % {"title": movie.title})
    return redirect("private_movies")
