"""Reading dates however a service or a spreadsheet spelled them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo

from anyascii import anyascii
from dateutil import parser
from django.utils import timezone

_WEEKDAY = r"(?:[^\W\d]{2,12}\.?,? (?=[0-9]+[./-]))?"
_YEAR_LAST = re.compile(
    _WEEKDAY + r"([0-9]{1,2})[./ -] ?([0-9]{1,2})[./ -] ?([0-9]{4}|[0-9]{2})(?![0-9:])[.,]?(.*)"
)
_YEAR_FIRST = re.compile(
    _WEEKDAY + r"([0-9]{4})[./ 年년-] ?([0-9]{1,2})[./ 月월-] ?([0-9]{1,2})(?![0-9:])[.,日일]?(.*)"
)
_KOREAN_SHORT_YEAR = re.compile(r"[0-9]{2}(?=\. [0-9]{1,2}\. [0-9]{1,2}\.|년)")  # "24. 1. 31."
_SPREADSHEET_DAYS = re.compile(r"[0-9]{5}(?:[.,][0-9]+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_UNIX_SECONDS = re.compile(r"[0-9]{9,10}(?:\.0+)?")
_TIME_OF_DAY = re.compile(r"[0-9]+:[0-9:.]+")


class _MonthNames(parser.parserinfo):
    """English, German, French, Spanish, Italian, Portuguese and Dutch, without accents."""

    MONTHS = [
        tuple(names.split())  # type: ignore[misc]
        for names in (
            "jan january januar janv janvier ene enero gen gennaio janeiro januari",
            "feb february februar fev fevr fevrier febrero febbraio fevereiro februari",
            "mar march marz mrz mars marzo marco mrt maart",
            "apr april avr avril abr abril aprile",
            "may mai mayo mag maggio maio mei",
            "jun june juni juin junio giu giugno junho",
            "jul july juli juil juillet julio lug luglio julho",
            "aug august aout ago agosto augustus",
            "sep sept september septembre septiembre set settembre setembro",
            "oct october okt oktober octobre octubre ott ottobre out outubro",
            "nov november novembre noviembre novembro",
            "dec december dez dezember decembre dic diciembre dicembre dezembro",
        )
    ]


_NAMES = _MonthNames()
_WORDED = parser.parser(_NAMES)


def day_and_month(text: str) -> tuple[int, int] | None:
    """Give the first two numbers of a date like 03/04/2018, in the order written."""
    found = None if _KOREAN_SHORT_YEAR.match(text) else _YEAR_LAST.fullmatch(text)
    return (int(found[1]), int(found[2])) if found else None


def is_ambiguous(text: str) -> bool:
    numbers = day_and_month(text)
    return numbers is not None and numbers[0] != numbers[1] and max(numbers) <= 12


def tell_day_first(texts: Iterable[str]) -> bool | None:
    """Tell the order from dates that can be read one way only. None if there are none, or they disagree."""
    pairs = filter(None, map(day_and_month, texts))
    orders = {first > 12 for first, second in pairs if min(first, second) <= 12 < max(first, second) <= 31}
    return orders.pop() if len(orders) == 1 else None


def read_date(text: str, *, day_first: bool) -> datetime | None:
    """Give None unless the text holds a whole date.

    Services write UTC. Any other time is the member's own clock, and is kept as written in the site's zone.
    """
    try:
        moment = _parse(text[:100], day_first)
        if moment.utcoffset() != timedelta(0):
            moment = moment.replace(tzinfo=timezone.get_default_timezone())
        return moment.astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def is_placeholder(moment: datetime) -> bool:
    """Services write time zero, in one zone or another, for a date that they don't know."""
    return date(1969, 12, 31) <= timezone.localdate(moment) <= date(1970, 1, 1)


def _full_year(year: int) -> int:
    return year + (2000 if year <= timezone.now().year % 100 else 1900)


def _parse(text: str, day_first: bool) -> datetime:
    if _SPREADSHEET_DAYS.fullmatch(text):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    if _UNIX_SECONDS.fullmatch(text):
        return datetime.fromtimestamp(float(text), UTC)
    if _KOREAN_SHORT_YEAR.match(text):
        text = f"{_full_year(int(text[:2]))}{text[2:]}"
    if found := _YEAR_FIRST.fullmatch(text):
        return _with_time(int(found[1]), int(found[2]), int(found[3]), found[4])
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = int(found[1]), int(found[2]), int(found[3])
        day, month = (first, second) if first > 12 or (day_first and second <= 12) else (second, first)
        return _with_time(_full_year(year) if len(found[3]) == 2 else year, month, day, found[4])
    # dateutil would fill a missing day or year in, so there must be a number for each.
    text = anyascii(text)
    if len(re.findall("[0-9]+", _TIME_OF_DAY.sub("", text))) >= 2 and _names_a_month(text):
        return _WORDED.parse(re.sub(r"\. | a ", " ", text), default=datetime.min, fuzzy=True, tzinfos=_zone)
    return datetime.fromisoformat(text)


def _names_a_month(text: str) -> bool:
    return any(map(_NAMES.month, re.findall("[A-Za-z]+", text)))


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    return UTC if offset == 0 else None


def _with_time(year: int, month: int, day: int, rest: str) -> datetime:
    midnight = datetime(year, month, day)
    if not rest:
        return midnight
    with suppress(ValueError):
        return datetime.fromisoformat(f"{midnight.date()}{rest}")
    with suppress(ValueError, OverflowError):  # Such as "2:05 PM".
        return datetime.combine(midnight, parser.parse(rest, default=midnight, tzinfos=_zone).timetz())
    return midnight  # A time that cannot be read is no reason to lose the day.
