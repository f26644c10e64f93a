"""Making members' files, importing them, and reading back what a member has."""

import io
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from openpyxl import Workbook

from recsite.portability.imports.jobs import import_ratings

LETTERBOXD = "Date,Name,Year,Letterboxd URI,Rating\n"
IMDB = "Const,Your Rating,Date Rated,Title,URL,Title Type,IMDb Rating,Year\n"
SHEET = "title,year,rating,date\n"


def upload(content, name="ratings.csv"):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def workbook(sheets):
    book, data = Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


def bring(user, content, name="ratings.csv", **answers):
    return import_ratings(user=user, file=upload(content, name), answers=answers)


def stars(user):
    return dict(user.ratings.values_list("movie__title", "stars"))


def dates(user):
    ratings = user.ratings.values_list("movie__title", "rated_at")
    return {title: moment and str(timezone.localdate(moment)) for title, moment in ratings}


def outcomes(job):
    return list(job.rows.order_by("id").values_list("outcome", flat=True))


def titles(entries):
    return sorted(entries.values_list("movie__title", flat=True))
