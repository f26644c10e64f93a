"""The words and numerals with which titles count."""


def _numbered(words: str) -> dict[str, int]:
    return {word: number for number, word in enumerate(words.split(), start=1)}


CARDINALS = _numbered("one two three four five six seven eight nine ten eleven twelve")
NUMERALS = _numbered("i ii iii iv v vi vii viii ix x xi xii")
# These mean a number only where a title says which part it is: "Shrek the Third", "Part Deux".
PART_WORDS = _numbered("first second third fourth") | _numbered("un deux")
