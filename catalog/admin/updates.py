"""The admin page that brings in more films, from a CSV file or from the web."""

from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from catalog.admin.forms import UploadForm
from catalog.models import Movie, OnlineUpdate
from catalog.search.wanted import count_wanted_movies
from catalog.sources import sheet
from catalog.sources.decoding import UnclearEncodingError
from catalog.sources.online.asking import STAGES, change_stages
from recsite.core.queueing import queue_task


def page_context(request: HttpRequest, title: str) -> dict[str, Any]:
    return admin.site.each_context(request) | {"title": title, "opts": Movie._meta}


@permission_required(["catalog.add_movie", "catalog.change_movie"], raise_exception=True)
def more_films(request: HttpRequest) -> HttpResponse:
    form, report = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm(), None
    previews = {}
    if form.is_valid():
        try:
            report = sheet.import_films(form.cleaned_data["file"], form.cleaned_data["encoding"])
        except ValidationError as error:
            previews = error.previews if isinstance(error, UnclearEncodingError) else {}
            form.add_error(None, error)
    context = page_context(request, "Bring in more films") | {
        "form": form,
        "report": report,
        "previews": previews,
        "max_megabytes": sheet.MAX_BYTES // 2**20,
        "max_rows": sheet.MAX_ROWS,
        "update": OnlineUpdate.objects.first(),
        "waiting": count_wanted_movies(),
        "scheduled": settings.ONLINE_UPDATES,
        "has_tmdb_token": bool(settings.TMDB_TOKEN),
    }
    return render(request, "admin/catalog/movie/more.html", context, status=400 if form.errors else 200)


@require_POST
@permission_required("catalog.add_movie", raise_exception=True)
def look_up(request: HttpRequest) -> HttpResponse:
    """Look up members' missing films, or do everything, or stop."""

    if "stop" in request.POST:
        change_stages(remove=STAGES)
        messages.success(request, "The update stops after its current step.")
    else:
        change_stages(add=STAGES if "everything" in request.POST else ["wanted"])
        queue_task("catalog.tasks.update_catalogue")
        messages.success(request, "Asking Wikidata. Waiting ratings are applied as their films arrive.")
    back = request.POST.get("next", "")
    return redirect(
        back
        if back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
        else "admin:catalog_more_films"
    )
