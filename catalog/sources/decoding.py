"""Turning a file's bytes into text, and saying so when they could be several texts."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import islice

import chardet
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

WESTERN = "cp1252"
# What spreadsheets save plain CSV in, by the system's language.
ENCODINGS = {
    WESTERN: gettext_lazy("Western European"),
    "cp949": gettext_lazy("Korean"),
    "cp1250": gettext_lazy("Central European"),
    "cp1251": gettext_lazy("Cyrillic"),
    "cp1253": gettext_lazy("Greek"),
    "cp1254": gettext_lazy("Turkish"),
    "cp1255": gettext_lazy("Hebrew"),
    "cp1256": gettext_lazy("Arabic"),
    "cp1257": gettext_lazy("Baltic"),
    "cp874": gettext_lazy("Thai"),
    "cp932": gettext_lazy("Japanese"),
    "gb18030": gettext_lazy("Simplified Chinese"),
    "cp950": gettext_lazy("Traditional Chinese"),
    "mac-roman": gettext_lazy("Western European, on a Mac"),
}
_SUPERSETS = {
    "iso8859-1": WESTERN,
    "euc_kr": "cp949",
    "shift_jis": "cp932",
    "gbk": "gb18030",
    "big5": "cp950",
}
_CELL = re.compile(rb"[^\r\n,;\t]{1,300}")
_STRAYS = "strays_as_western"
SAMPLED_CELLS, PREVIEWED_CELLS = 2_000, 3
# The detector's answer is taken with this confidence and this lead over any other reading. Titles are
# too short for it to be confident of a Western text, whose few accents leave less to go wrong.
LEAST_CONFIDENCE, LEAD, WESTERN_LEAD = 0.2, 2.0, 1.1
# On fewer bytes beyond ASCII it is often sure and wrong: "Pętla" passes for "Pêtla", and "è" for Russian.
LEAST_EVIDENCE = 8
_LATIN = ("cp1250", "cp1254")


class UnclearEncodingError(ValidationError):
    """`previews` shows some of the text in each encoding that it could be in, the likeliest first."""

    def __init__(self, previews: dict[str, str]) -> None:
        self.cause = _("The file is not saved as UTF-8, and its letters can be read in several ways.")
        super().__init__({"file": self.cause})
        self.previews = previews


def _read_strays(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode(WESTERN, "ignore"), error.end


codecs.register_error(_STRAYS, _read_strays)


def encoding_name(text: str) -> str:
    """Give the name that ENCODINGS has for "windows-1251" or "EUC-KR", and any other text as it is."""
    try:
        name = codecs.lookup(text).name
    except (LookupError, ValueError):
        return text
    return _SUPERSETS.get(name, name)


def find_encoding(data: bytes, otherwise: str | None = None) -> str:
    """Give a Unicode file's encoding. Any other is in `otherwise`, or in what the detector is sure of."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # The detector is shown only what isn't ASCII, or a column of English titles would outvote the rest.
    cells = list(dict.fromkeys(islice(_cells_beyond_ascii(data), SAMPLED_CELLS)))
    sample = b" ".join(cells)
    if data.startswith(codecs.BOM_UTF8) or _is_utf8(sample):
        return "utf-8-sig"
    if b"\0" in data[:4096]:
        raise ValidationError({"file": _("The file is not text. Save it as “CSV UTF-8”.")})
    if otherwise:
        return otherwise
    guesses = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=ENCODINGS, compat_names=False
    )
    confidences = {guess["encoding"]: guess["confidence"] for guess in guesses}
    readings: dict[str, str] = {}
    for encoding in sorted(ENCODINGS, key=lambda encoding: -confidences.get(encoding, 0)):
        if encoding in confidences or encoding in (WESTERN, *_LATIN):
            readings.setdefault(sample.decode(encoding, _STRAYS), encoding)
    western = sample.decode(WESTERN, _STRAYS)
    is_western = next(iter(readings)) == western
    best, rival, *_rest = [*(confidences.get(encoding, 0) for encoding in readings.values()), 0]
    is_enough = len(sample) - len(sample.decode("ascii", "ignore")) >= LEAST_EVIDENCE
    latin_agrees = all(sample.decode(encoding, _STRAYS) == western for encoding in _LATIN)
    if is_western and best >= WESTERN_LEAD * rival and (is_enough or latin_agrees):
        return WESTERN
    if is_enough and best >= max(LEAST_CONFIDENCE, LEAD * rival):
        return next(iter(readings.values()))
    readings[western] = WESTERN  # Of the encodings that give this text, the one that people will know.
    raise UnclearEncodingError(_previews(cells, list(readings.values())))


def open_text(data: bytes, encoding: str) -> io.TextIOWrapper:
    """Read a line at a time: one emoji makes a whole text take four bytes a letter."""
    return io.TextIOWrapper(io.BytesIO(data), encoding, _STRAYS)


def decode(data: bytes, otherwise: str | None = WESTERN) -> str:
    return data.decode(find_encoding(data, otherwise), _STRAYS)


def _cells_beyond_ascii(data: bytes) -> Iterator[bytes]:
    for line in () if data.isascii() else io.BytesIO(data):
        if not line.isascii():
            yield from (cell[0] for cell in _CELL.finditer(line) if not cell[0].isascii())


def _is_utf8(sample: bytes) -> bool:
    """A byte pasted in from elsewhere doesn't make a UTF-8 file anything else."""
    text = sample.decode("utf-8", "replace")
    return 2 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore"))


def _previews(cells: list[bytes], encodings: list[str]) -> dict[str, str]:
    """Show the cells on which the likeliest encodings differ most."""
    telling = sorted(cells, key=lambda cell: -len({cell.decode(name, _STRAYS) for name in encodings[:3]}))
    return {
        name: f"{ENCODINGS[name]}: "
        + " · ".join(cell.decode(name, _STRAYS).strip('" ')[:60] for cell in telling[:PREVIEWED_CELLS])
        for name in encodings
    }
