"""The forms with which staff edit and upload films."""

import re
from typing import Any

from django import forms
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from catalog.models import FIRST_YEAR, LAST_YEAR, Genre, Movie, OutsideId, Person, name_key
from catalog.movies.credits import ROLES
from catalog.movies.records import MAX_NAME, POSTER_PATH, MovieRecord, tidy
from catalog.sources.decoding import ENCODINGS

ID_FORMS = {
    OutsideId.IMDB: (r"tt[0-9]{7,10}", "tt0133093"),
    OutsideId.TMDB: (r"[1-9][0-9]*", "603"),
    OutsideId.WIKIDATA: (r"Q[0-9]+", "Q83495"),
    OutsideId.MOVIELENS: (r"[1-9][0-9]*", "2571"),
}


class NamesField(forms.CharField):
    """People as lines of text: a cast of a hundred would be a hundred widgets and queries."""

    def __init__(self, label: Any, rows: int) -> None:
        widget = forms.Textarea({"rows": rows})
        super().__init__(
            label=label,
            required=False,
            widget=widget,
            max_length=50_000,
            help_text=_("One name a line."),
        )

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
    year = forms.IntegerField(label=_("Year"), required=False, min_value=FIRST_YEAR, max_value=LAST_YEAR)
    runtime = forms.IntegerField(label=_("Runtime"), required=False, min_value=1, help_text=_("In minutes."))
    directors = NamesField(label=_("Directors"), rows=2)
    cast = NamesField(label=_("Cast"), rows=8)
    keywords = KeywordsField(
        label=_("Keywords"), required=False, max_length=2000, help_text=_("Subjects and moods, with commas.")
    )
    is_namesake = forms.BooleanField(
        label=_("A different film"),
        required=False,
        help_text=_("Tick this if another film has the same title and year."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            credits = self.instance.credits.in_billing_order().values_list("role", "person__name")
            for field, wanted in ROLES.items():
                self.initial[field] = "\n".join(name for role, name in credits if role == wanted)

    def clean(self) -> dict[str, Any] | None:
        given = self.cleaned_data
        is_renamed = "title" in given and "year" in given and {"title", "year"} & {*self.changed_data}
        if is_renamed and not given["is_namesake"] and (twin := self._twin(given["title"], given["year"])):
            link = format_html(
                '<a href="{}">{}</a>', reverse("admin:catalog_movie_change", args=[twin.pk]), twin
            )
            advice = _("The catalogue already has {film}. If this is another, tick “A different film”.")
            self.add_error("title", format_html(str(advice), film=link))
        return super().clean()

    def _twin(self, title: str, year: int | None) -> Movie | None:
        others = Movie.objects.exclude(pk=self.instance.pk or 0)
        titles = (others.filter(year=year) if year else others).values_list("id", "title")
        key = name_key(title)
        return others.filter(pk=next((pk for pk, other in titles if name_key(other) == key), 0)).first()

    def clean_language(self) -> str:
        """Spell it as the catalogue does, or filters and "never" rules would know two."""
        language = MovieRecord("", language=self.cleaned_data["language"]).language
        others = Movie.objects.exclude(pk=self.instance.pk or 0).filter(language__iexact=language)
        return others.values_list("language", flat=True).first() or language

    def clean_fame(self) -> float:
        if not 0 <= (fame := self.cleaned_data["fame"]) < 1:
            raise forms.ValidationError(_("Give a number from 0 to below 1."))
        return fame

    def clean_poster_path(self) -> str:
        path = self.cleaned_data["poster_path"]
        if path and not re.fullmatch(POSTER_PATH, path):
            raise forms.ValidationError(gettext("Give the end of the poster’s address, such as /abc123.jpg."))
        return path


class PersonForm(forms.ModelForm):
    def clean(self) -> dict[str, Any] | None:
        given = self.cleaned_data
        if "name" in given and {"name", "qualifier"} & {*self.changed_data}:
            namesakes = Person.objects.filter(name_key=name_key(given["name"])).exclude(pk=self.instance.pk)
            if twin := namesakes.filter(qualifier__iexact=given.get("qualifier", "")).first():
                advice = _("The catalogue already has %(name)s. Give a namesake a qualifier.")
                self.add_error("name", advice % {"name": twin})
        return super().clean()


class GenreForm(forms.ModelForm):
    def clean_name(self) -> str:
        name = self.cleaned_data["name"]
        for other in Genre.objects.exclude(pk=self.instance.pk):
            if name_key(other.name) == name_key(name):
                raise forms.ValidationError(_("The catalogue already has %(name)s.") % {"name": other})
        return name


class OutsideIdForm(forms.ModelForm):
    source = forms.ChoiceField(
        label=_("Source"), choices=[("", "---------"), *((source, source) for source in ID_FORMS)]
    )

    def clean(self) -> dict[str, Any] | None:
        source, value = self.cleaned_data.get("source"), self.cleaned_data.get("value")
        if source and value and not re.fullmatch(ID_FORMS[source][0], value):
            self.add_error(
                "value", gettext("It should look like %(example)s.") % {"example": ID_FORMS[source][1]}
            )
        return super().clean()


class SheetUploadForm(forms.Form):
    file = forms.FileField(label=_("CSV file or workbook"))
    encoding = forms.ChoiceField(choices=list(ENCODINGS.items()), required=False, widget=forms.RadioSelect)
