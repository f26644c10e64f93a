"""The forms with which staff edit and upload films."""

import re
from typing import Any

from django import forms

from catalog.models import FIRST_YEAR, LAST_YEAR, OutsideId
from catalog.movies.credits import ROLES
from catalog.movies.records import MAX_NAME, POSTER_PATH, MovieRecord, tidy

ID_FORMS = {
    OutsideId.IMDB: (r"tt[0-9]{7,10}", "tt0133093"),
    OutsideId.TMDB: (r"[1-9][0-9]*", "603"),
    OutsideId.WIKIDATA: (r"Q[0-9]+", "Q83495"),
    OutsideId.MOVIELENS: (r"[1-9][0-9]*", "2571"),
}


class NamesField(forms.CharField):
    """People as lines of text: a cast of a hundred would be a hundred widgets and queries."""

    def __init__(self, rows: int) -> None:
        widget = forms.Textarea({"rows": rows})
        super().__init__(required=False, widget=widget, max_length=50_000, help_text="One name a line.")

    def clean(self, value: Any) -> list[str]:
        return _names(super().clean(value))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return set(_names(initial or "")) != set(_names(data or ""))


def _names(text: str) -> list[str]:
    return [name[:MAX_NAME] for name in map(tidy, text.splitlines()) if name]


class KeywordsField(forms.CharField):
    def prepare_value(self, value: Any) -> str:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return MovieRecord("", keywords=super().clean(value).split(",")).keywords

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)


class MovieForm(forms.ModelForm):
    year = forms.IntegerField(required=False, min_value=FIRST_YEAR, max_value=LAST_YEAR)
    runtime = forms.IntegerField(required=False, min_value=1, help_text="In minutes.")
    directors = NamesField(rows=2)
    cast = NamesField(rows=8)
    keywords = KeywordsField(required=False, max_length=2000, help_text="Subjects and moods, with commas.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            credits = self.instance.credits.in_billing_order().values_list("role", "person__name")
            for field, wanted in ROLES.items():
                self.initial[field] = "\n".join(name for role, name in credits if role == wanted)

    def clean_poster_path(self) -> str:
        path = self.cleaned_data["poster_path"]
        if path and not re.fullmatch(POSTER_PATH, path):
            raise forms.ValidationError("Give the end of the poster’s address, such as /abc123.jpg.")
        return path


class OutsideIdForm(forms.ModelForm):
    source = forms.ChoiceField(choices=[("", "---------"), *((source, source) for source in ID_FORMS)])

    def clean(self) -> dict[str, Any] | None:
        source, value = self.cleaned_data.get("source"), self.cleaned_data.get("value")
        if source and value and not re.fullmatch(ID_FORMS[source][0], value):
            self.add_error("value", f"It should look like {ID_FORMS[source][1]}.")
        return super().clean()


class UploadForm(forms.Form):
    file = forms.FileField(label="CSV file")
