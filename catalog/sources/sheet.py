"""Loading a staff member's sheet of films. What it says counts as their edit."""

import re
from dataclasses import replace
from typing import IO

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from catalog.models import FIRST_YEAR, LAST_YEAR, Movie, OutsideId
from catalog.movies.records import MAX_RUNTIME, MAX_TITLE, MovieRecord, split_names, tidy
from catalog.movies.storing import settle_catalogue, store_records
from catalog.search.matching import Match, MovieQuery, match_movies, read_imdb_id
from catalog.search.titles import natural_title, parse_title, title_key
from catalog.sources.decoding import ENCODINGS, find_encoding, open_text
from catalog.sources.tables import NotATableError, Row, Table, check_size, file_error, read_sheets, read_table
from catalog.sources.workbooks import is_workbook
from recsite.core.batches import batches
from recsite.core.progress import Report

MAX_BYTES, MAX_ROWS, MAX_NOTES, MAX_LISTED = 50 * 2**20, 100_000, 100, 500
MAX_GENRES = 20
HEADINGS = {
    "title": ["title", "name", "film", "movie", "제목", "영화제목", "영화명"],
    "year": [
        "year",
        "releaseyear",
        "released",
        "releasedate",
        "연도",
        "년도",
        "개봉연도",
        "제작연도",
        "개봉일",
    ],
    "imdb": ["imdbid", "imdb", "const", "tconst"],
    "tmdb": ["tmdbid", "tmdb"],
    "other_titles": ["othertitles", "originaltitle", "aka", "원제"],
    "genres": ["genres", "genre", "장르"],
    "directors": ["directors", "director", "감독"],
    "cast": ["cast", "actors", "starring", "출연", "배우"],
    "runtime": ["runtime", "runtimemins", "runtimeminutes", "minutes", "duration", "상영시간", "러닝타임"],
    "language": ["language", "languages", "언어"],
    "plot": ["plot", "overview", "synopsis", "description", "summary", "줄거리"],
}
EXPECTED = gettext_lazy(
    "a column named title, and others such as year, imdb_id, genres, directors, cast and plot"
)
_LENGTH = re.compile(
    r"(?:(\d{1,2}) ?(?:h[a-z]*|:) ?)?(?:(\d{1,5})(?:[.,]0+)? ?(?:m[a-z]*\.?|분)?)?", re.IGNORECASE
)
_NOTHING = {"n/a", "nan", "\\n", "-"}


class BadRow(Exception):
    pass


def import_films(file: IO[bytes], encoding: str | None = None) -> Report:
    """Add the films that are new and update those that are known. An empty cell changes nothing.

    `encoding` is that of a file that is not Unicode. Without it, UnclearEncodingError may be raised.
    """
    data = file.read(MAX_BYTES + 1)
    check_size(len(data), MAX_BYTES)
    report = Report()
    table = _open_workbook(data, report) if is_workbook(data) else _open_text(data, encoding, report)
    if not table.rows:
        raise file_error(_("The file has a header but no films."))
    columns = {
        name: next((h for h in headings if h in table.columns), "") for name, headings in HEADINGS.items()
    }
    records, problems = {}, {}
    for row in table.rows:
        try:
            records[row.line] = _read_row(row, columns)
        except BadRow as problem:
            problems[row.line] = tidy(str(problem))
    chosen, links, near = _place(records, problems)
    stored = store_records(chosen, links, add=set(range(len(chosen))) - set(links), as_staff=True)
    settle_catalogue()

    unchanged = len(links) - stored.changed
    report.done.update(
        {
            gettext_noop("films added"): stored.added,
            gettext_noop("films updated"): stored.changed,
            gettext_noop("unchanged"): unchanged,
        }
    )
    report.skipped[gettext_noop("rows")] = len(problems)
    if unread := table.unread_headings(columns.values()):
        report.notes.append(_("Columns that were not read: %(unread)s.") % {"unread": ", ".join(unread)})
    notes = sorted((problems | near).items())
    report.notes += [
        _("Line %(line)s: %(note)s") % {"line": line, "note": note} for line, note in notes[:MAX_NOTES]
    ]
    if len(notes) > MAX_NOTES:
        report.notes.append(_("… and %(count)s more.") % {"count": f"{len(notes) - MAX_NOTES:,}"})
    return report


def _open_text(data: bytes, otherwise: str | None, report: Report) -> Table:
    if (encoding := find_encoding(data, otherwise)) in ENCODINGS:
        report.notes.append(
            _("The text was read as %(language)s (%(encoding)s).")
            % {"language": ENCODINGS[encoding], "encoding": encoding}
        )
    text, needed = open_text(data, encoding), {"title": HEADINGS["title"]}
    return read_table(text, is_header=_is_header, expected=str(EXPECTED), max_rows=MAX_ROWS, needed=needed)


def _open_workbook(data: bytes, report: Report) -> Table:
    """Read the first sheet that lists films."""
    sheets, refusals = read_sheets(data), []
    for name, text in sheets.items():
        try:
            table = _open_text(text, None, report)
        except NotATableError as refusal:
            refusals.append(refusal)
            continue
        if others := [other for other in sheets if other != name]:
            report.notes.append(_("Sheets that were not read: %(others)s.") % {"others": ", ".join(others)})
        return table
    raise refusals[0]


def _is_header(keys: set[str]) -> bool:
    """A line that only says "Film" is a heading above the table."""
    known = [name for name, headings in HEADINGS.items() if keys.intersection(headings)]
    return "title" in known and (len(known) > 1 or "title" in keys)


def _read_row(row: Row, columns: dict[str, str]) -> MovieRecord:
    if row.overflows:
        raise BadRow(_("it has more values than the header has columns. Put quotes around lists."))
    cells = {name: row.cells.get(column, "") if column else "" for name, column in columns.items()}
    cells = {
        name: text if name == "title" or text.lower() not in _NOTHING else "" for name, text in cells.items()
    }
    if not 0 < len(tidy(cells["title"])) <= MAX_TITLE:
        raise BadRow(_("it needs a title of up to %(limit)s letters.") % {"limit": MAX_TITLE})
    if row.looks_like_a_total and not (cells["imdb"] or cells["genres"] or cells["cast"]):
        raise BadRow(_("it looks like the sheet’s total. If it is a film, give its genres or IMDb id."))
    title, year, others = parse_title(cells["title"])
    if year is None:  # Without a year behind them, brackets may be part of the title.
        title, others = natural_title(cells["title"]), []
    record = MovieRecord(
        title,
        _read_year(cells["year"]) or year,
        ids=_read_ids(cells["imdb"], cells["tmdb"]),
        other_titles=[*others, *cells["other_titles"].split("|")],
        genres=split_genres(cells["genres"]),
        directors=split_names(cells["directors"]),
        cast=split_names(cells["cast"]),
        runtime=read_runtime(cells["runtime"]),
        language=re.split("[|;,/.]", cells["language"])[0],
        plot=cells["plot"],
    )
    people_and_titles = (record.cast, record.directors, record.other_titles)
    if len(record.genres) > MAX_GENRES or max(map(len, people_and_titles)) > MAX_LISTED:
        raise BadRow(
            _("it has more than %(genres)s genres, or a list of more than %(names)s names.")
            % {"genres": MAX_GENRES, "names": MAX_LISTED}
        )
    return record


def _read_year(text: str) -> int | None:
    found = re.search(r"(?<!\d)\d{4}(?!\d)", text)
    if text and not (found and FIRST_YEAR <= int(found[0]) <= LAST_YEAR):
        raise BadRow(_("“%(text)s” is not a film’s year.") % {"text": text[:40]})
    return int(found[0]) if found else None


def split_genres(text: str) -> list[str]:
    return re.split("[|;,/]", text)


def read_runtime(text: str) -> int | None:
    found = _LENGTH.fullmatch(text)
    if not found or (minutes := int(found[1] or 0) * 60 + int(found[2] or 0)) > MAX_RUNTIME:
        raise BadRow(_("“%(text)s” is not a runtime in minutes.") % {"text": text[:40]})
    return minutes or None


def _read_ids(imdb: str, tmdb: str) -> dict[str, str]:
    imdb_id, tmdb_id = read_imdb_id(imdb), re.fullmatch(r"0*([0-9]{1,10})(?:\.0+)?", tmdb)
    if imdb and not imdb_id:
        raise BadRow(_("“%(imdb)s” is not an IMDb id such as tt0133093.") % {"imdb": imdb[:40]})
    if tmdb and not tmdb_id:
        raise BadRow(_("“%(tmdb)s” is not a TMDB id such as 603.") % {"tmdb": tmdb[:40]})
    return {OutsideId.IMDB: imdb_id or "", OutsideId.TMDB: tmdb_id[1] if tmdb_id else ""}


def _place(
    records: dict[int, MovieRecord], problems: dict[int, str]
) -> tuple[list[MovieRecord], dict[int, int], dict[int, str]]:
    """Give the records to store, the films that some of them update, and remarks by line."""
    queries = [MovieQuery([r.title], r.year, r.ids) for r in records.values()]
    found = match_movies([*queries, *(replace(query, ids={}) for query in queries)])
    matches, by_title = found[: len(queries)], found[len(queries) :]
    movies: dict[int | None, Movie] = {}
    for batch in batches(match.movie_id for match in matches if match.movie_id):
        movies.update({movie.pk: movie for movie in Movie.objects.filter(pk__in=batch).only("title", "year")})
    chosen: list[MovieRecord] = []
    links, near, first_lines = {}, {}, dict[object, int]()
    for (line, record), match, named in zip(records.items(), matches, by_title, strict=True):
        movie = None if match.year_off else movies.get(match.movie_id)
        names: list[object] = [*record.ids.items(), *([movie.pk] if movie else [])]
        namesake = (title_key(record.title), record.year)
        if repeated := [first_lines[name] for name in names or [namesake] if name in first_lines]:
            problems[line] = _("it is the same film as line %(repeated)s.") % {"repeated": repeated[0]}
        elif doubt := _doubt(record, match, named, movie):
            problems[line] = doubt
        else:
            first_lines.update(dict.fromkeys([*names, namesake], line))
            if movie:
                links[len(chosen)] = movie.pk
            elif match.year_off:
                near[line] = _("added beside %(movies)s. Merge them if they are one film.") % {
                    "movies": movies[match.movie_id]
                }
            # Found by its title, a film keeps the catalogue's spelling of it.
            chosen.append(replace(record, title=movie.title) if movie and not match.by_id else record)
    return chosen, links, near


def _doubt(record: MovieRecord, match: Match, named: Match, movie: Movie | None) -> str:
    """`named` is what the row's title and year find without its ids."""
    if match.candidates:
        return _(
            "the catalogue has other films that it could be. Give its year and IMDb id, or edit the film."
        )
    if movie and not match.by_id and movie.year != record.year:
        return _("it may be %(movie)s or another film of that name. Give its year.") % {"movie": movie}
    if not movie or title_key(movie.title) == title_key(record.title):
        return ""
    # A row may rename its film, but a mistyped id must not overwrite another.
    namesakes = {named.movie_id, *named.candidates} - {None}
    years_apart = abs(movie.year - record.year) if movie.year and record.year else 0
    if years_apart > 1 or (namesakes and movie.pk not in namesakes):
        return _("its id belongs to %(movie)s.") % {"movie": movie}
    return ""
