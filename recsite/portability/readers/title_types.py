"""Telling films from series and other media, by a type in the member's language or by the title."""

import re
from collections import Counter
from collections.abc import Collection
from functools import lru_cache

from catalog.sources.tables import column_key

# Parts of words, so that "tvMiniSeries", "Série télévisée" and "Fernsehserie" are all caught by one.
_OTHER = (
    "serie seria episod epizod season show folge staffel saison stagione temporada aflevering avsnitt afsnit "
    "odcinek sarja jakso sorozat dizi bölüm podcast game videospiel jeuvideo gioco juego jogo musicvideo "
    "musikvideo videomusical clip webtoon pilot capitulo "
    "сериал серіал эпизод епізод серия σειρά επεισόδιο مسلسل حلقة סדרה סדרת פרק "
    "सीरीज़ सीरीज एपिसोड गेम पॉडकास्ट "
    "シリーズ エピソード ゲーム 시리즈 에피소드 连续剧 連續劇 剧集 劇集 电视剧 電視劇 影集 单集 單集 ซีรีส์"
)
# Too common inside other words.
_OTHER_WORDS = (
    "tv television person book ebook audiobook novel lightnovel graphicnovel album music "
    "manga manhwa manhua comic comicbook 책 도서 소설 만화 웹툰 게임"
)
_MOVIE = (
    "film movie feature documentar short video special especial spezial pelicula corto curta court "
    "lungometraggio longmetrage elokuva фильм фільм ταινία فيلم फ़िल्म फिल्म मूवी वीडियो 映画 영화 电影 電影"
)
_OTHER_PARTS = [column_key(word) for word in _OTHER.split()]
_MOVIE_PARTS = [column_key(word) for word in _MOVIE.split()]
_SEASON = re.compile(
    r": (?:season|series|limited series|miniseries|episode|saison|staffel|temporada|stagione|seizoen|sezon"
    r"|сезон|시즌|리미티드 시리즈|シーズン|第|[0-9]+화)",
    re.IGNORECASE,
)
# These columns may instead say where a film was seen, or what it is about.
_LOOSE_COLUMNS = {"format", "medium", "media", "category", "매체", "분류", "카테고리"}
_PLACES_AND_SUBJECTS = {"", "tv", "television", "video", "music"}
EPISODES_IN_A_SERIES = 3


@lru_cache(maxsize=256)
def is_movie(title_type: str) -> bool | None:
    """Give None for a word that is not known. TV films, specials, shorts and videos count as films."""
    key = column_key(title_type)
    if key.removesuffix("s") in _OTHER_WORDS.split() or any(part in key for part in _OTHER_PARTS):
        return False
    return True if not key or any(part in key for part in _MOVIE_PARTS) else None


def names_venues(column: str, values: Collection[str]) -> bool:
    """Tell whether a column says where films were seen, so that "TV" in it is no series."""
    telling = (text[:100] for text in values if column_key(text) not in _PLACES_AND_SUBJECTS)
    return column in _LOOSE_COLUMNS and not any(map(_names_a_kind, telling))


def _names_a_kind(text: str) -> bool:
    """A film's word must fill the cell: "Movie theater" and "Prime Video" are places."""
    words = [word for word in map(column_key, text.split()) if word != "tv"]
    return is_movie(text) is False or all(map(is_movie, words))


def find_episodes(titles: Collection[str]) -> set[str]:
    """Find the titles like "Show: Season 1: Pilot" or "Show: Pilot". A few films are named so too."""
    shows = Counter(title.partition(": ")[0] for title in titles if ": " in title)
    return {
        title
        for title in titles
        if _SEASON.search(title)
        or title.count(": ") > 1
        or (": " in title and shows[title.partition(": ")[0]] >= EPISODES_IN_A_SERIES)
    }
