"""Reading a column that says whether a film has been watched."""

from catalog.models import ImportRow
from catalog.sources.tables import column_key

Mark = ImportRow.Mark

_WORDS = {
    Mark.WATCHLIST: "plantowatch planning planned plan towatch tosee wanttowatch wanttosee watchlist "
    "wishlist watchlater backlog queue queued ptw 보고싶어요 보고싶음 보고싶은영화 볼예정 예정 찜",
    Mark.WATCHED: "completed complete watched seen finished done rewatching repeating "
    "봤어요 봤음 봄 관람 완료 관람완료 시청완료",
    Mark.NOT_INTERESTED: "dropped abandoned notinteresting notinterested 관심없어요",
    Mark.NOTHING: "watching inprogress paused onhold hold unwatched unseen notwatched notseen 보는중 안봄",
}
_MARKS = {word: mark for mark, words in _WORDS.items() for word in words.split()}
_YES, _NO = {"yes", "y", "true", "x", "o", "예", "네"}, {"no", "n", "false", "아니오", "아니요"}
# These columns may hold just yes and no.
_YES_MEANS = {"watched": Mark.WATCHED, "seen": Mark.WATCHED, "watchlist": Mark.WATCHLIST}


def read_status(column: str, text: str) -> str | None:
    """Give what a row with no rating means, or None if the word is not known."""
    word = column_key(text)
    if column in _YES_MEANS and word in _YES:
        return _YES_MEANS[column]
    if _YES_MEANS.get(column) == Mark.WATCHED and word in _NO:
        return Mark.NOTHING
    return _MARKS.get(word)
