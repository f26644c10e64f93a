"""English words that say nothing of what a film is about. Those under three letters are never read."""

_DETERMINERS = (
    "the this that these those all any both each either neither every few many much more most less least "
    "several some such another other others own same enough none whole"
)
_PRONOUNS = (
    "she her hers herself him his himself its itself they them their theirs themselves you your yours "
    "yourself our ours ourselves myself who whom whose which what whoever whatever anyone anything everyone "
    "everything someone something nobody nothing"
)
_PREPOSITIONS = (
    "about above across after against along among amongst around before behind below beside besides between "
    "beyond down during except for from into off onto out over per since through throughout toward towards "
    "under until upon via with within without"
)
_CONJUNCTIONS = (
    "and but nor yet although though because than unless whereas whether while when whenever where how why"
)
_VERBS = (
    "are was were been being has had have having does did can cannot could may might must should will would "
    "become becomes became becoming seem seems seemed get gets give gives keep made make makes put see take "
    "takes find finds found"
)
_ADVERBS = (
    "not also again almost already always back else even ever never here there however indeed just meanwhile "
    "now often once only otherwise perhaps rather sometimes somehow somewhere still then therefore thus too "
    "together very well"
)
_NUMBERS = (
    "one two three four five six seven eight nine ten eleven twelve twenty first second third next last"
)
_OF_EVERY_MOVIE = "film films movie movies story part iii vol episode"

STOP_WORDS = frozenset(
    " ".join(
        [_DETERMINERS, _PRONOUNS, _PREPOSITIONS, _CONJUNCTIONS, _VERBS, _ADVERBS, _NUMBERS, _OF_EVERY_MOVIE]
    ).split()
)
