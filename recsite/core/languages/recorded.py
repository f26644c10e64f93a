"""Showing, in the reader's language, a sentence that was stored in English.

A training run, a catalogue update and the staff's log belong to no one member, so they are recorded in
English. Their sentences are messages all the same, and each is found again by its wording.
"""

import re
from functools import cache

from django.conf import settings
from django.utils.text import capfirst
from django.utils.translation import get_language, gettext, trans_real

_PLACEHOLDER = re.compile(r"%\((\w+)\)s")
_FEWEST_LETTERS = 7  # A message with less wording of its own would fit sentences that it never made.
_LONGEST = 600  # Anything longer is an error's own text.


def translate_recorded(text: str) -> str:
    """Text that no message made, such as a library's error, stays as it is."""
    if not text or len(text) > _LONGEST or get_language() == settings.LANGUAGE_CODE:
        return text
    for spelling in (text, capfirst(text)):  # A name is put in lower case within a sentence.
        if (whole := gettext(spelling)) != spelling:
            return whole
    for pattern, message in _patterns(get_language()):
        if found := pattern.fullmatch(text) or pattern.fullmatch(capfirst(text)):
            values = found.groupdict()
            return gettext(message) % {name: translate_recorded(value) for name, value in values.items()}
    first, *rest = re.split(r"(?<=\.) ", text, maxsplit=1)
    return " ".join(map(translate_recorded, [first, *rest])) if rest else text


@cache
def _patterns(language: str) -> list[tuple[re.Pattern[str], str]]:
    """Those with the most wording come first."""
    patterns = []
    for message in set(trans_real.translation(language)._catalog.keys()):  # type: ignore[attr-defined]
        parts = _PLACEHOLDER.split(message) if isinstance(message, str) else []
        wording, names = "".join(parts[::2]), parts[1::2]
        if names and len(wording) >= _FEWEST_LETTERS and "%" not in wording and len(set(names)) == len(names):
            pattern = "".join(
                f"(?P<{part}>.+?)" if at % 2 else re.escape(part) for at, part in enumerate(parts)
            )
            patterns.append((-len(wording), message, re.compile(pattern)))
    return [(pattern, message) for _length, message, pattern in sorted(patterns)]
