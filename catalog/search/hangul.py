"""Korean as it is typed: letter by letter, or by each syllable's first consonant alone."""

import re
import unicodedata
from functools import cache

_HANGUL = re.compile("[\u1100-\u11ff\u3131-\u318e\uac00-\ud7a3]")
_SYLLABLE = re.compile("[\uac00-\ud7a3]")
_TWO_KEYS = {"WA": "O-A", "WAE": "O-AE", "OE": "O-I", "WEO": "U-EO", "WE": "U-E", "WI": "U-I", "YI": "EU-I"}


def keystrokes(text: str) -> str:
    """Spell Hangul in the keys that type it, so that each stage of typing a word is a prefix of the word.

    On the way to 기생충 the box holds 깃 and 기새, and on the way to ㄱㅅㅊ it holds ㄳ.
    """
    return text if text.isascii() else _HANGUL.sub(lambda letter: _keys(letter[0]), text)


def initial_consonants(text: str) -> str:
    """Give "ㄱㅅㅊ" for "기생충". Other letters stay as they are."""
    return text if text.isascii() else _SYLLABLE.sub(lambda syllable: _keys(syllable[0])[0], text)


@cache
def _keys(letter: str) -> str:
    # Unicode names a jamo by its place and its letters: "HANGUL JONGSEONG KIYEOK-SIOS".
    names = [unicodedata.name(jamo, "").split(" ")[-1] for jamo in unicodedata.normalize("NFD", letter)]
    try:
        return "".join(
            unicodedata.lookup(f"HANGUL LETTER {key}")
            for name in names
            for key in _TWO_KEYS.get(name, name).split("-")
        )
    except KeyError:  # An archaic letter, which no keyboard has.
        return letter
