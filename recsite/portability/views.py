"""The pages for importing and exporting."""

from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import BadRequest, ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from catalog.models import Import, ImportRow
from catalog.movies.lookup import get_movie_or_404
from catalog.movies.private import limit_message
from catalog.search.wanted import movie_query
from recsite.accounts.models import User
from recsite.core.limits import TooManyAttempts
from recsite.core.paging import numbered_page
from recsite.core.presses.confirming import ask_first
from recsite.portability.candidates import describe_candidates, search_candidates
from recsite.portability.exports import EXPORTS, download
from recsite.portability.forms import AnswerForm, ReviewForm, UploadForm
from recsite.portability.imports.jobs import undo_import
from recsite.portability.imports.report import GROUPS, TO_CHECK, count_outcomes, count_selections, rows_in
from recsite.portability.imports.reviewing import add_missing_movies, add_row_movie, review_row
from recsite.portability.imports.uploading import answer_import, start_import
from recsite.portability.readers.questions import open_questions

Outcome, Status = ImportRow.Outcome, Import.Status

ROWS_A_PAGE, REVIEWS_A_PAGE, IMPORTS_A_PAGE = 100, 10, 20
reads_and_posts = require_http_methods(["GET", "HEAD", "POST"])


def _member(request: HttpRequest) -> User:
    return cast(User, request.user)


def _own_import(request: HttpRequest, pk: int) -> Import:
    return get_object_or_404(_member(request).imports, pk=pk)


@login_required
@reads_and_posts
def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    status = 400 if form.is_bound else 200
    if form.is_valid():
        try:
            return redirect(start_import(user=_member(request), file=form.cleaned_data["file"], answers={}))
        except ValidationError as error:
            form.add_error(None, error)
            status = 429 if isinstance(error, TooManyAttempts) else 400
    page = numbered_page(request, _member(request).imports.order_by("-id"), IMPORTS_A_PAGE)
    return render(request, "portability/upload.html", {"form": form, "page": page}, status=status)


@login_required
@reads_and_posts
def report(request: HttpRequest, pk: int) -> HttpResponse:
    """Show an import in whatever state it is: its progress, its question or its report."""
    job = _own_import(request, pk)
    if request.method == "POST" and job.status != Status.QUESTION:
        return redirect(job)
    if job.status == Status.QUESTION:
        return _ask(request, job)
    if job.is_active:
        return render(request, "portability/progress.html", {"job": job})
    counts, selections = count_outcomes(job), count_selections(job)
    context = {
        "job": job,
        "counts": counts | selections,
        "outcomes": [(name, GROUPS[name], count) for name, count in counts.items()],
        "to_check": [
            (name, GROUPS[name], count, rows_in(job, name)[:10] if name != "adjusted" else [])
            for name in TO_CHECK
            if (count := selections[f"{name}_rows"])
        ],
    }
    return render(request, "portability/report.html", context)


def _ask(request: HttpRequest, job: Import) -> HttpResponse:
    form = AnswerForm(open_questions(job), request.POST if request.method == "POST" else None)
    if form.is_valid():
        answer_import(job=job, answers=form.cleaned_data)
        return redirect(job)
    context = {"job": job, "form": form}
    return render(request, "portability/question.html", context, status=400 if form.is_bound else 200)


@login_required
@require_safe
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    job = _own_import(request, pk)
    if "HX-Request" not in request.headers:
        return redirect(job)
    if not job.is_active:
        return HttpResponseClientRefresh()
    return render(request, "portability/_progress.html", {"job": job})


@login_required
@require_safe
def rows(request: HttpRequest, pk: int) -> HttpResponse:
    job, group = _own_import(request, pk), request.GET.get("show") or None
    if group and group not in GROUPS:
        raise Http404
    page = numbered_page(request, rows_in(job, group), ROWS_A_PAGE)
    context = {"job": job, "page": page, "heading": GROUPS[group] if group else _("All rows")}
    return render(request, "portability/rows.html", context)


@login_required
@require_safe
def review(request: HttpRequest, pk: int) -> HttpResponse:
    job = _own_import(request, pk)
    waiting = job.rows.waiting().filter(outcome=Outcome.AMBIGUOUS).order_by("id")
    page = numbered_page(request, waiting, REVIEWS_A_PAGE)
    offered = describe_candidates(_member(request), (movie_id for row in page for movie_id in row.candidates))
    movies = {movie.pk: movie for movie in offered}
    choices = [(row, [movies[movie_id] for movie_id in row.candidates if movie_id in movies]) for row in page]
    context = {"job": job, "page": page, "choices": choices, "has_choices": rows_in(job, "reviewed").exists()}
    return render(request, "portability/review.html", context)


@login_required
@reads_and_posts
def choose(request: HttpRequest, pk: int, row_id: int) -> HttpResponse:
    """Search for a row's film, or take the member's choice for it."""
    job = _own_import(request, pk)
    row = get_object_or_404(job.rows, pk=row_id)
    if request.method == "POST":
        _take_choice(request, row)
    if request.method == "POST" or not (job.status == Status.DONE and row.is_reviewable):
        more = job.rows.waiting().filter(outcome=Outcome.AMBIGUOUS).exists()
        return redirect("import_review", pk) if more else redirect(job)
    typed = request.GET.get("q", next(iter(movie_query(row).titles), ""))
    search, movies = search_candidates(_member(request), typed, [] if "q" in request.GET else row.candidates)
    return render(
        request, "portability/choose.html", {"job": job, "row": row, "search": search, "movies": movies}
    )


def _take_choice(request: HttpRequest, row: ImportRow) -> None:
    form = ReviewForm(request.POST)
    if not form.is_valid():
        raise BadRequest
    try:
        if "add" in request.POST:
            add_row_movie(row=row)
        else:
            movie_id = form.cleaned_data["movie"]
            review_row(row=row, movie=movie_id and get_movie_or_404(request.user, movie_id))
    except ValidationError as error:
        messages.error(request, error.messages[0])
        return
    if row.movie is None:
        sentence = _("Skipped “{title}”.")
    elif row.outcome == Outcome.KEPT:
        sentence = _("“{title}” is {movie}. What you have here for it was kept.")
    else:
        sentence = (
            _("{movie} is now a film of your own.") if row.movie.is_private else _("“{title}” is {movie}.")
        )
    said = format_html(sentence, title=row.title, movie=row.movie)
    path = reverse("import_choose", args=[row.job_id, row.pk])
    messages.success(request, format_html('{} <a href="{}">{}</a>', said, path, _("Change")))


@login_required
@require_POST
def add_missing(request: HttpRequest, pk: int) -> HttpResponse:
    job = _own_import(request, pk)
    count = add_missing_movies(job=job)
    sentence = ngettext(
        "%(count)s row now has a film of your own.", "%(count)s rows now have films of your own.", count
    )
    if count:
        messages.success(request, sentence % {"count": count})
    if rows_in(job, Outcome.MISSING).exists() and job.status == Status.DONE:
        messages.error(request, limit_message())
    return redirect(job)


@login_required
@reads_and_posts
def undo(request: HttpRequest, pk: int) -> HttpResponse:
    job = _own_import(request, pk)
    if job.status == Status.UNDONE:
        return redirect(job)
    # Cancelling needs no question, unless the import has ended since its page was drawn.
    is_cancelling = request.method == "POST" and (job.is_active or job.status == Status.QUESTION)
    if not is_cancelling and (
        asking := ask_first(
            request,
            question=_("Undo the import of %(file)s?") % {"file": job.file_name},
            text=_(
                "All that it added goes, with your answers about its films. To get it back you need the file."
            ),
            button=_("Undo the import"),
            back=job.get_absolute_url(),
        )
    ):
        return asking
    undo_import(job=job)
    return redirect(job)


@login_required
@require_safe
def export(request: HttpRequest) -> HttpResponse:
    format = request.GET.get("format")
    if format is None:
        return render(request, "portability/export.html")
    if format not in EXPORTS:
        raise Http404
    return download(_member(request), format)
