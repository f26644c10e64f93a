"""The API's endpoints for importing and exporting."""

from datetime import datetime
from typing import Annotated, Any

from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from typing_extensions import TypedDict

from catalog.api.cards import MovieBriefJson, movie_briefs
from catalog.models import Import, ImportRow
from catalog.movies.lookup import get_movie_or_404
from catalog.search.browse import movies_in_order
from recsite.accounts.api.views import MemberView
from recsite.core.api.endpoints import endpoint
from recsite.core.api.errors import Conflict, TooLarge
from recsite.core.api.fields import Choice, Id, Text
from recsite.core.api.paging import NumberedPageQuery, Page, page_of_rows
from recsite.portability.exports import EXPORTS, download
from recsite.portability.imports.jobs import undo_import
from recsite.portability.imports.report import GROUPS, count_outcomes, rows_in
from recsite.portability.imports.reviewing import add_missing_movies, add_row_movie, review_row
from recsite.portability.imports.uploading import answer_import, start_import
from recsite.portability.readers.files import MAX_BYTES, MAX_ROWS
from recsite.portability.readers.questions import QUESTIONS, open_questions


class ImportChoiceJson(TypedDict):
    value: str
    label: str


class ImportQuestionJson(TypedDict):
    name: Annotated[str, "The field to send to `answers/`."]
    text: str
    cause: str
    choices: list[ImportChoiceJson]


class ImportSummaryJson(TypedDict):
    id: int
    file_name: str
    status: Annotated[str, f"One of {', '.join(Import.Status.values)}."]
    format: Annotated[str | None, "The service that the file came from, once it has been read."]
    total_rows: int
    done_rows: int
    error: str | None
    created_at: datetime


class ImportCountJson(TypedDict):
    outcome: Annotated[str, f"One of {', '.join(ImportRow.Outcome.values)}."]
    label: str
    rows: int


class ImportReportJson(ImportSummaryJson):
    questions: Annotated[list[ImportQuestionJson], "What to answer while the status is `question`."]
    notes: Annotated[list[str], "How the file was read."]
    counts: Annotated[list[ImportCountJson], "Every row is counted once."]


class ImportedRowJson(TypedDict):
    id: int
    part: Annotated[str | None, "The file within a ZIP, or the list within this site's JSON."]
    line: int
    title: Annotated[str, "As written."]
    year: int | None
    mark: Annotated[str, f"What the row says: one of {', '.join(ImportRow.Mark.values)}."]
    stars: float | None
    marked_at: datetime | None
    outcome: str
    note: str | None
    movie: MovieBriefJson | None
    year_off: Annotated[bool, "The film's year differs from the row's by one."]
    year_assumed: Annotated[bool, "The row has no year, and went to the film that was clearly meant."]
    candidates: Annotated[list[MovieBriefJson], "The films that an ambiguous row may mean."]


class ImportAnswers(serializers.Serializer):
    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {
            name: Choice(list(question.choices), required=False, help_text=question.text)
            if question.choices
            else Text(required=False, max_length=200, help_text=question.text)
            for name, question in QUESTIONS.items()
        }


class ImportUpload(ImportAnswers):
    file = serializers.FileField(help_text=f"Up to {MAX_BYTES // 2**20} MB and {MAX_ROWS:,} rows.")


class ImportRowsQuery(NumberedPageQuery):
    show = Choice(
        list(GROUPS),
        default=None,
        help_text="An outcome, `year_off`, `year_assumed`, `adjusted`, `added` or `reviewed`.",
    )


class ImportReview(serializers.Serializer):
    movie_id = Id(allow_null=True, help_text="The film that the row means, or null to skip the row.")


class ExportQuery(serializers.Serializer):
    format = Choice(list(EXPORTS), default="csv")


def present_summary(job: Import) -> ImportSummaryJson:
    return {
        "id": job.pk,
        "file_name": job.file_name,
        "status": job.status,
        "format": job.format or None,
        "total_rows": job.total_rows,
        "done_rows": job.done_rows,
        "error": job.error or None,
        "created_at": job.created_at,
    }


def present_report(job: Import) -> ImportReportJson:
    return {
        **present_summary(job),
        "questions": [
            {
                "name": question.name,
                "text": question.text,
                "cause": question.cause,
                "choices": [{"value": value, "label": label} for value, label in question.labels.items()],
            }
            for question in open_questions(job)
        ],
        "notes": job.notes,
        "counts": [
            {"outcome": outcome, "label": str(GROUPS[outcome]), "rows": count}
            for outcome, count in count_outcomes(job).items()
        ],
    }


def present_rows(request: Request, rows: list[ImportRow]) -> list[ImportedRowJson]:
    movies = movies_in_order(
        {pk for row in rows for pk in (row.movie_id, *row.candidates) if pk}, request.user
    )
    briefs = {brief["id"]: brief for brief in movie_briefs(request, movies)}
    return [
        {
            "id": row.pk,
            "part": row.part or None,
            "line": row.line,
            "title": row.title,
            "year": row.year,
            "mark": row.mark,
            "stars": None if row.rough else row.stars,
            "marked_at": row.marked_at,
            "outcome": row.outcome,
            "note": row.note or None,
            "movie": briefs.get(row.movie_id or 0),
            "year_off": row.year_off,
            "year_assumed": row.year_assumed,
            "candidates": [briefs[pk] for pk in row.candidates if pk in briefs],
        }
        for row in rows
    ]


class OwnImportView(MemberView):
    def own_import(self, import_id: int) -> Import:
        return get_object_or_404(self.member.imports, pk=import_id)


class ImportsView(MemberView):
    parser_classes = [MultiPartParser]

    @endpoint(query=NumberedPageQuery)
    def get(self, request: Request, query: dict[str, Any]) -> Page[ImportSummaryJson]:
        """List the member's imports, newest first."""
        return page_of_rows(request, query, self.member.imports.all(), present_summary)

    @endpoint(body=ImportUpload, status=202)
    def post(self, request: Request, body: dict[str, Any]) -> ImportReportJson:
        """Upload an export or sheet, whose format is recognised.

        Poll the import until its status is neither `queued` nor `running`. The answers are optional: they
        are asked for when the file cannot tell. Importing the same file again changes nothing.
        """
        if body["file"].size > MAX_BYTES:
            raise TooLarge(_("A file may hold %(limit)s MB at most.") % {"limit": MAX_BYTES // 2**20})
        return present_report(start_import(user=self.member, file=body["file"], answers=body))


class ImportView(OwnImportView):
    @endpoint()
    def get(self, request: Request, import_id: int) -> ImportReportJson:
        """Read an import's progress, questions or report."""
        return present_report(self.own_import(import_id))


class ImportAnswersView(OwnImportView):
    @endpoint(body=ImportAnswers)
    def post(self, request: Request, import_id: int, body: dict[str, Any]) -> ImportReportJson:
        """Answer an import's questions, so that it goes on."""
        job = self.own_import(import_id)
        answer_import(job=job, answers=body)
        return present_report(job)


class ImportUndoView(OwnImportView):
    @endpoint()
    def post(self, request: Request, import_id: int) -> ImportReportJson:
        """Undo or cancel an import.

        What it replaced comes back, and what the member has changed since is left alone.
        """
        job = self.own_import(import_id)
        undo_import(job=job)
        return present_report(job)


class ImportRowsView(OwnImportView):
    @endpoint(query=ImportRowsQuery)
    def get(self, request: Request, import_id: int, query: dict[str, Any]) -> Page[ImportedRowJson]:
        """List an import's rows in the file's order. `show=ambiguous` gives the review list."""
        rows = rows_in(self.own_import(import_id), query["show"])
        page = page_of_rows(request, query, rows, lambda row: row, newest_first=False)
        return {"results": present_rows(request, page["results"]), "next": page["next"]}


class ImportRowView(OwnImportView):
    @endpoint(body=ImportReview, errors=(409,))
    def put(self, request: Request, import_id: int, row_id: int, body: dict[str, Any]) -> ImportedRowJson:
        """Choose a row's film, or skip the row. What the row did before is taken back."""
        row = get_object_or_404(self.own_import(import_id).rows, pk=row_id)
        movie = body["movie_id"] and get_movie_or_404(self.member, body["movie_id"])
        try:
            review_row(row=row, movie=movie)
        except ValidationError as error:
            raise Conflict(error.messages[0]) from None
        return present_rows(request, [row])[0]


class ImportRowMovieView(OwnImportView):
    @endpoint(errors=(409,))
    def post(self, request: Request, import_id: int, row_id: int) -> ImportedRowJson:
        """Add a row's film as one of the member's own, and apply the row to it."""
        row = get_object_or_404(self.own_import(import_id).rows, pk=row_id)
        try:
            add_row_movie(row=row)
        except ValidationError as error:
            raise Conflict(error.messages[0]) from None
        return present_rows(request, [row])[0]


class ImportMissingView(OwnImportView):
    @endpoint()
    def post(self, request: Request, import_id: int) -> ImportReportJson:
        """Add the film of every `missing` row as one of the member's own, up to their limit."""
        job = self.own_import(import_id)
        add_missing_movies(job=job)
        return present_report(job)


class ExportView(MemberView):
    media_types = ["text/csv", "application/json", "application/zip"]

    @endpoint(query=ExportQuery)
    def get(self, request: Request, query: dict[str, Any]) -> HttpResponse:
        """Download the member's ratings as CSV, or all that the site holds about them as JSON.

        An export for Letterboxd that passes their limit of 1 MB comes as a ZIP of several CSV files.
        """
        return download(self.member, query["format"])
