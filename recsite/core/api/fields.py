"""Fields for JSON bodies. DRF's own turn `true` into one star and 5 into a password; these refuse."""

import math
from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.fields import empty

LARGEST_ID = 10**18 - 1  # Every database can look for it.


class Text(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


class Pattern(Text, serializers.RegexField):
    pass


class Number(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if type(data) not in (int, float) or not math.isfinite(number := super().to_internal_value(data)):
            self.fail("invalid")
        return number


class WholeNumber(serializers.IntegerField):
    def to_internal_value(self, data: Any) -> int:
        if type(data) not in (int, float):
            self.fail("invalid")
        return super().to_internal_value(data)


class Id(WholeNumber):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=LARGEST_ID, **options)


class Flag(serializers.BooleanField):
    def to_internal_value(self, data: Any) -> bool:
        if not isinstance(data, bool):
            self.fail("invalid")
        return data


class Choice(serializers.ChoiceField):
    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str) or data not in self.choices:
            raise serializers.ValidationError(
                _("Choose one of: %(choices)s.") % {"choices": ", ".join(self.choices)}
            )
        return data


class Instant(serializers.DateTimeField):
    """A time with its offset: the server cannot know a phone's time zone."""

    def enforce_timezone(self, value: datetime) -> datetime:
        if value.tzinfo is None:
            raise serializers.ValidationError(_("Give the time with its offset, as in 2026-05-01T20:30:00Z."))
        return super().enforce_timezone(value)


class BatchRow(serializers.Field):
    """One of many rows that each stand alone. A bad one gives its error as its value, and spoils no other."""

    def __init__(self, shape: serializers.Serializer) -> None:
        super().__init__()
        self.shape = shape

    def run_validation(self, data: Any = empty) -> Any:
        try:
            return self.shape.run_validation(data)
        except serializers.ValidationError as error:
            return error
