from typing import Any

from django import forms
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from recsite.portability.readers.files import MAX_BYTES, MAX_ROWS
from recsite.portability.readers.questions import Asked


class UploadForm(forms.Form):
    file = forms.FileField(
        label=_("Your export or sheet"),
        allow_empty_file=True,
        help_text=format_lazy(
            _("CSV, ZIP, JSON or a workbook, up to {size} MB and {rows} rows."),
            size=MAX_BYTES // 2**20,
            rows=f"{MAX_ROWS:,}",
        ),
    )


class AnswerForm(forms.Form):
    """Asks the given questions, each with the reason for asking."""

    def __init__(self, questions: list[Asked], data: Any = None) -> None:
        super().__init__(data)
        for question in questions:
            self.fields[question.name] = forms.ChoiceField(
                label=question.text,
                choices=list(question.labels.items()),
                widget=forms.RadioSelect,
                help_text=question.cause,
            )


class ReviewForm(forms.Form):
    movie = forms.IntegerField(required=False, min_value=1, max_value=2**63 - 1)
