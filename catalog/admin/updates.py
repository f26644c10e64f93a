"""The admin page that brings in more films from a CSV file."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from catalog.admin.forms import SheetUploadForm
from catalog.models import Movie
from catalog.sources import sheet
from catalog.sources.decoding import UnclearEncodingError


def page_context(request: HttpRequest, title: str) -> dict[str, Any]:
    return admin.site.each_context(request) | {"title": title, "opts": Movie._meta}


@permission_required(["catalog.add_movie", "catalog.change_movie"], raise_exception=True)
def more_films(request: HttpRequest) -> HttpResponse:
    form, report = (
        SheetUploadForm(request.POST, request.FILES) if request.method == "POST" else SheetUploadForm(),
        None,
    )
    previews = {}
    if form.is_valid():
        try:
            report = sheet.import_films(form.cleaned_data["file"], form.cleaned_data["encoding"])
        except ValidationError as error:
            previews = error.previews if isinstance(error, UnclearEncodingError) else {}
            form.add_error(None, error)
    context = page_context(request, _("Bring in more films")) | {
        "form": form,
        "report": report,
        "previews": previews,
        "max_megabytes": sheet.MAX_BYTES // 2**20,
        "max_rows": sheet.MAX_ROWS,
    }
    return render(request, "admin/catalog/movie/more.html", context, status=400 if form.errors else 200)
