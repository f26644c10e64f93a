"""The words and numerals with which titles count."""


def _numbered(words: str) -> dict[str, int]:
    return {word: number for number, word in enumerate(words.split(), start=1)}


CARDINALS = _numbered(
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
TENS = {
    word: 10 + 10 * at
    for word, at in _numbered("twenty thirty forty fifty sixty seventy eighty ninety").items()
}
ORDINALS = _numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth"
) | _numbered("1st 2nd 3rd 4th 5th 6th 7th 8th 9th 10th 11th 12th 13th")
NUMERALS = _numbered("i ii iii iv v vi vii viii ix x xi xii xiii")
FRENCH = _numbered("un deux")  # Numbers only where a title says which part it is: "Part Deux".
