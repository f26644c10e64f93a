"""Telling films from series by a type written in the member's own language."""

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
_OTHER_WORDS = {"tv", "television", "book", "person"}  # Too common inside other words.
_MOVIE = (
    "film movie feature documentar short video special especial spezial pelicula corto curta court "
    "lungometraggio longmetrage elokuva фильм фільм ταινία فيلم फ़िल्म फिल्म मूवी वीडियो 映画 영화 电影 電影"
)
_OTHER_PARTS = [column_key(word) for word in _OTHER.split()]
_MOVIE_PARTS = [column_key(word) for word in _MOVIE.split()]


@lru_cache(maxsize=256)
def is_movie(title_type: str) -> bool | None:
    """Give None for a word that is not known. TV films, specials, shorts and videos count as films."""
    key = column_key(title_type)
    if key in _OTHER_WORDS or any(part in key for part in _OTHER_PARTS):
        return False
    return True if not key or any(part in key for part in _MOVIE_PARTS) else None
