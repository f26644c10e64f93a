from __future__ import annotations

import json
from contextlib import suppress
from copy import copy
from dataclasses import Field, fields
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from recommender.dashboard.wording import CHOICES, MODELS, SLICES, SPLITS
from recommender.engine.settings import Settings
from recommender.models import TrainingPlan
from recsite.accounts.lookup import find_account
from recsite.accounts.models import User


class ViewForm(forms.Form):
    """Which part of an evaluation the page shows."""

    DEFAULTS = {"split": "latest", "slice": "everyone", "model": "blend", "threshold": 50}

    split = forms.ChoiceField(label=gettext_lazy("Hidden ratings"), choices=SPLITS)
    slice = forms.ChoiceField(label=gettext_lazy("Who"), choices=SLICES)
    model = forms.ChoiceField(label=gettext_lazy("Model"), choices=MODELS)
    threshold = forms.IntegerField(min_value=0, max_value=100)

    def chosen(self) -> dict[str, Any]:
        """A missing or mistyped part of the address means its default."""
        self.is_valid()
        return self.DEFAULTS | self.cleaned_data


class ScheduleForm(forms.ModelForm):
    class Meta:
        model = TrainingPlan
        fields = ["scheduled", "refresh_minutes", "tune_days", "tune_growth", "disk_budget"]


class OverridesForm(forms.Form):
    """One optional field for each of the engine's settings."""

    def __init__(self, data: Any, plan: TrainingPlan, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial, prefix="model")
        tuned = Settings.from_dict(plan.tuned).to_dict()
        for setting in fields(Settings):
            origin = _("Tuned") if setting.name in plan.tuned else _("Default")
            value = str(CHOICES.get(tuned[setting.name], tuned[setting.name])).lower()
            self.fields[setting.name] = _field(setting, f"{origin}: {value}")

    @property
    def overrides(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value not in (None, "")}


class PlanForms:
    """The Settings page. It carries what was stored when it was drawn, so that only its edits are saved."""

    def __init__(self, plan: TrainingPlan, data: Any = None, initial: dict[str, Any] | None = None) -> None:
        self.plan, self.stored = plan, self.values_of(plan, plan.overrides)
        self.schedule = ScheduleForm(data, instance=copy(plan), initial=initial)
        self.model = OverridesForm(data, plan, initial or {})
        if data:
            with suppress(ValueError, TypeError):
                self.stored = dict(json.loads(data.get("stored")))

    @staticmethod
    def values_of(plan: TrainingPlan, overrides: dict[str, Any]) -> dict[str, Any]:
        return {name: getattr(plan, name) for name in ScheduleForm.Meta.fields} | overrides

    def merged_into(self, plan: TrainingPlan) -> tuple[dict[str, Any], list[tuple[Any, Any]]]:
        """Lay the edits over the plan as it is now. Also give (label, value) where someone else got first."""
        now, entered = self.values_of(plan, plan.overrides), self.schedule.cleaned_data | self.model.overrides
        offered = self.schedule.fields | self.model.fields
        edits = {name: entered.get(name) for name in offered if entered.get(name) != self.stored.get(name)}
        contested = [
            (offered[name].label, now.get(name))
            for name, value in edits.items()
            if now.get(name) not in (value, self.stored.get(name))
        ]
        return now | edits, contested

    def as_plan_fields(self, values: dict[str, Any]) -> dict[str, Any]:
        overrides = {name: values[name] for name in self.model.fields if values.get(name) is not None}
        return {name: values[name] for name in self.schedule.fields} | {"overrides": overrides}


def _field(setting: Field, otherwise: str) -> forms.Field:
    about = setting.metadata
    common: dict[str, Any] = {"label": _(about["label"]), "required": False}
    if "choices" in about:
        choices = [("", otherwise), *((str(choice), CHOICES[choice]) for choice in about["choices"])]
        return forms.ChoiceField(choices=choices, help_text=_(about["help"]), **common)
    kind = forms.IntegerField if isinstance(setting.default, int) else forms.FloatField
    return kind(
        min_value=about["min"],
        max_value=about["max"],
        help_text=_("%(help)s From %(min)s to %(max)s.")
        % {"help": _(about["help"]), "min": f"{about['min']:,}", "max": f"{about['max']:,}"},
        widget=forms.NumberInput({"placeholder": otherwise}),
        **common,
    )


class MemberForm(forms.Form):
    member = forms.CharField(label=gettext_lazy("Username"), max_length=150)

    def clean_member(self) -> User:
        if user := find_account(self.cleaned_data["member"]):
            return user
        raise forms.ValidationError(gettext_lazy("There is no account with that username."))
