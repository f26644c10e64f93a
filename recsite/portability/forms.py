from typing import Any

from django import forms

from recsite.portability.readers.files import MAX_BYTES, MAX_ROWS
from recsite.portability.readers.questions import QUESTIONS


class UploadForm(forms.Form):
    file = forms.FileField(
        label="Your export or sheet",
        allow_empty_file=True,
        help_text=f"CSV, ZIP or JSON, up to {MAX_BYTES // 2**20} MB and {MAX_ROWS:,} rows.",
    )


class AnswerForm(forms.Form):
    """Asks the given questions, each with the reason for asking."""

    def __init__(self, questions: list[tuple[str, str]], data: Any = None) -> None:
        super().__init__(data)
        for name, cause in questions:
            self.fields[name] = forms.ChoiceField(
                label=QUESTIONS[name].text,
                choices=list(QUESTIONS[name].choices.items()),
                widget=forms.RadioSelect,
                help_text=cause,
            )


class ReviewForm(forms.Form):
    movie = forms.IntegerField(required=False, min_value=1, max_value=2**63 - 1)
