"""Korean particles, whose form depends on the last sound of the word before them.

A translation writes both forms after a placeholder, as Korean does on paper: "%(title)s을(를)".
Filling it in keeps the one that fits: 기생충을, 올드보이를.
"""

import html
import re
import unicodedata
from enum import Enum, auto
from typing import Any

from django.utils.translation import trans_real


class Ending(Enum):
    VOWEL = auto()
    RIEUL = auto()  # ㄹ, which is a consonant to every particle but (으)로
    CONSONANT = auto()


# After a consonant, and after a vowel. "(이)" begins (이)라는, (이)나 and the like.
FORMS = {
    "을(를)": ("을", "를"),
    "이(가)": ("이", "가"),
    "은(는)": ("은", "는"),
    "과(와)": ("과", "와"),
    "(으)로": ("으로", "로"),
    "(이)": ("이", ""),
}
PARTICLE = re.compile(f"({'|'.join(map(re.escape, FORMS))})")
_UNSPOKEN = re.compile(r"(?:(?<=\S) ?\([^()]*\)|[\W_])+$")  # A year in brackets, quotes and punctuation
_FINALS_A_VOWEL, _RIEUL = 28, 8  # How Unicode numbers the syllables
_DIGITS = "영일이삼사오육칠팔구"
_LETTERS = {"L": "엘", "M": "엠", "N": "엔", "R": "알"}  # The names of the others end in a vowel.
_NUMERALS = {"II": "이", "III": "삼", "IV": "사", "VI": "육", "VII": "칠", "VIII": "팔"}
# English as Hangul spells it: Hall 홀, Apple 애플; King 킹, Stone 스톤; Shrek 슈렉, but Park 파크.
_ENGLISH_RIEUL = re.compile(r"le?$")
_ENGLISH_CONSONANT = re.compile(r"(?:[mn]e?|mb|ng|ck|ook|oot|(?<![aeiou])[aeiou][bckpt])$")


def ending_of(text: str) -> Ending:
    """Tell how the text's last word ends when read aloud. For Latin letters it is a rule of thumb."""
    plain = unicodedata.normalize("NFC", html.unescape(re.sub(r"<[^<>]*>", "", text))[-200:])
    if plain.endswith("%"):  # 퍼센트
        return Ending.VOWEL
    word = re.split(r"\W", _UNSPOKEN.sub("", plain))[-1]
    last = word[-1:]
    if last.isascii() and last.isdigit():
        last = _DIGITS[int(last)]  # 십, 백, 천 and 만 end in a consonant, as 영 does.
    elif word.isascii() and word.isupper() and len(word) <= 4:
        last = _NUMERALS.get(word) or _LETTERS.get(last, "")
    if "가" <= last <= "힣":
        final = (ord(last) - ord("가")) % _FINALS_A_VOWEL
        return Ending.VOWEL if not final else Ending.RIEUL if final == _RIEUL else Ending.CONSONANT
    letters = unicodedata.normalize("NFD", word.lower()).encode("ascii", "ignore").decode() if last else ""
    if _ENGLISH_RIEUL.search(letters):
        return Ending.RIEUL
    return Ending.CONSONANT if _ENGLISH_CONSONANT.search(letters) else Ending.VOWEL


def choose_particle(before: str, particle: str) -> str:
    ending = ending_of(before)
    as_a_vowel = ending is Ending.VOWEL or (ending is Ending.RIEUL and particle == "(으)로")
    return FORMS[particle][as_a_vowel]


class Sentence(str):
    """A translation that chooses its particles as it is filled in. What fills it is never altered."""

    def __mod__(self, values: Any) -> str:
        if not isinstance(values, dict):
            return super().__mod__(values)
        text = ""
        for index, part in enumerate(PARTICLE.split(self)):
            text += choose_particle(text, part) if index % 2 else part % values
        return text


def teach_particles() -> None:
    """Put Sentences in the Korean catalogue, which gettext then hands to every caller that fills one in."""
    catalogue = trans_real.translation("ko")._catalog  # type: ignore[attr-defined]
    for key, text in [(key, catalogue[key]) for key in set(catalogue.keys())]:
        if PARTICLE.search(text):
            catalogue[key] = Sentence(text)
