"""Short plots from the English Wikipedia, whose licence asks for a link to the article."""

import re
from collections.abc import Iterable
from itertools import takewhile
from textwrap import shorten
from urllib.parse import quote

from django.utils.translation import gettext

from catalog.sources.online.service import Failed, Service
from recsite.core.batches import batches

ARTICLE_ROOT = "https://en.wikipedia.org/wiki/"
ARTICLES_A_REQUEST = 20  # The most introductions that it gives at once
LONGEST_PLOT = 500

# Not after an initial or a title: "J. Robert Oppenheimer", "Dr. Evil".
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|Jr|Sr|Lt|Mt|vs|No)\.)(?<!\b(?:Mrs|Sgt|Col|Gen|Vol)\.)"
    r"(?:(?<=[.!?])|(?<=[.!?][\"”]))\s+(?=[\"“]?[A-Z0-9])"
)
_TELLS_THE_STORY = re.compile(
    r"^In the (?:film|story|plot|movie),|\b(?:[Ii]t|[Ff]ilm|[Ss]tory|[Pp]lot|narrative|documentary|and),? "
    r"(?:follows(?! the (?:success|events))|(?:re)?tells|cent(?:er|re)s|revolves|focuses|depicts|chronicles"
    r"|concerns|recounts|portrays|explores|deals with|involves|is about|is set|takes place)\b"
    r"|^Set (?:in|during)\b"
)
# What an introduction turns to once it has told the story.
_ABOUT_THE_MAKING = re.compile(
    r"\b(?:[Ff]ilm|[Ff]ilming|[Mm]ovie|stars|starring|cast|roles?|premiered|released|produc(?:ed|tion)"
    r"|directed|written|sequel|box office|grossed|[Aa]wards?|critics|reviews|based on|shot|score)\b"
)
_PLOT_SECTION = re.compile(r"^== (?:Plot|Synopsis|Premise|Story)\b[^=\n]*==\n(?:\n|===.+\n)*([^=\n].*)", re.M)


def article_url(title: str) -> str:
    return ARTICLE_ROOT + quote(title.replace(" ", "_"), safe="(),:!*")


def read_premises(service: Service, titles: Iterable[str]) -> dict[str, str]:
    """Give what each article's introduction says of the story, which seldom gives its end away."""
    premises: dict[str, str] = {}
    for batch in batches(sorted(titles), ARTICLES_A_REQUEST):
        premises |= {title: _premise(text) for title, text in _read_texts(service, batch, exintro=1).items()}
    return premises


def read_opening(service: Service, title: str) -> str:
    """Give the start of the article's plot section, at most half of it. It takes a request of its own."""
    section = _PLOT_SECTION.search(_read_texts(service, [title], exsectionformat="wiki").get(title, ""))
    sentences = _SENTENCE_END.split(section[1]) if section else []
    return _shorten(sentences[: min(3, (len(sentences) + 1) // 2)])


def _read_texts(service: Service, titles: list[str], **options: object) -> dict[str, str]:
    """Redirects are not followed: a film's leads to the article on its book or its series."""
    query = {"action": "query", "prop": "extracts", "explaintext": 1, "format": "json", "formatversion": 2}
    query |= {"titles": "|".join(titles), **options}
    texts, more = dict[str, str](), dict[str, object]()
    for _ in titles:  # An answer may hold only some of the texts, and says where to go on.
        answer = service.ask("GET", params=query | more) or {}
        if "query" not in answer:
            raise Failed(
                gettext("Wikipedia gave no articles (%(value)s).")
                % {"value": answer.get("error", {}).get("code", "no reason")}
            )
        texts |= {page["title"]: page["extract"] for page in answer["query"]["pages"] if "extract" in page}
        if not (more := answer.get("continue", {})):
            break
    return texts


def _premise(introduction: str) -> str:
    for paragraph in introduction.splitlines()[:2]:
        sentences = _SENTENCE_END.split(paragraph)
        for at, sentence in enumerate(sentences):
            if cue := _TELLS_THE_STORY.search(sentence):
                if cue[0].startswith("and"):  # "The film stars A, B and C, and follows..."
                    sentence = "It" + sentence[cue.start() + len("and") :]
                rest = takewhile(lambda later: not _ABOUT_THE_MAKING.search(later), sentences[at + 1 :])
                return _shorten([sentence, *rest])
    return ""


def _shorten(sentences: list[str]) -> str:
    text = shorten(sentences[0], LONGEST_PLOT, placeholder="…") if sentences else ""
    for sentence in sentences[1:]:
        if len(text) + len(sentence) >= LONGEST_PLOT:
            break
        text += f" {sentence}"
    return text
