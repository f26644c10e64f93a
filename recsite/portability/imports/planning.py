"""Deciding which film each row means, and which row speaks for a film that several name."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import chain, compress

import numpy as np
from django.utils.translation import gettext as _

from catalog.models import Credit, Import, ImportRow, name_key
from catalog.movies.people import find_directors
from catalog.movies.private import PrivateMovies
from catalog.movies.records import split_names
from catalog.search.matching import Match, match_movies
from catalog.search.titles import title_key
from catalog.search.wanted import movie_query
from recsite.accounts.models import User
from recsite.core.batches import batches

Mark, Outcome = ImportRow.Mark, ImportRow.Outcome

ROWS_MATCHED_AT_ONCE = 10_000  # Each batch reads the catalogue's titles.
# Marks of one kind compete for a film, and the later in its tuple wins.
_RIVALS = [(Mark.NOTHING, Mark.WATCHED, Mark.RATING), (Mark.SEEN, Mark.NOT_INTERESTED)]
_KIND: dict[str, str] = {mark: marks[0] for marks in _RIVALS for mark in marks}
_STRENGTH: dict[str, int] = {mark: marks.index(mark) for marks in _RIVALS for mark in marks}


def plan_rows(user: User, rows: Sequence[ImportRow], carry_on: Callable[[], None]) -> None:
    """Give each row a film or an outcome. Those left without an outcome are to be applied.

    `carry_on` is called after each batch that is matched, and may stop the work by raising.
    """
    movies = [row for row in rows if not row.outcome and row.mark not in ImportRow.TASTE_RULES]
    own = PrivateMovies(user)
    found = []
    for batch in batches((row for row in movies if not row.movie_id), ROWS_MATCHED_AT_ONCE):
        found += [_or_private(own, row, match) for row, match in zip(batch, match_rows(batch), strict=True)]
        carry_on()
    matches = iter(found)
    accept_matches(
        movies, [Match(row.movie_id, by_id=True) if row.movie_id else next(matches) for row in movies]
    )
    _recall_reviews(user, movies)
    _drop_repeats(rows)


def match_rows(rows: Sequence[ImportRow]) -> list[Match]:
    """Match rows to the catalogue. If a title finds nothing, offer its director's films of that time."""
    matches = match_movies([movie_query(row) for row in rows])
    named = {
        position: [name_key(name) for name in split_names(row.details.get("directors", ""))]
        for position, row in enumerate(rows)
        if row.year and row.details and not matches[position].choices
    }
    directors = find_directors(chain(*named.values()))
    movies, taken = defaultdict(list), {match.movie_id for match in matches}
    directed = Credit.objects.filter(role=Credit.Role.DIRECTOR).order_by("-movie__popularity", "movie_id")
    for batch in batches(set(chain(*directors.values())) if named else ()):
        found = directed.filter(person__in=batch).values_list(
            "person", "movie", "movie__year", "movie__imdb_id"
        )
        for person_id, movie_id, year, imdb_id in found:
            if year and movie_id not in taken:
                movies[person_id].append((movie_id, year, imdb_id))
    for position, keys in named.items():
        row = rows[position]
        theirs = (movie for key in keys for person_id in directors[key] for movie in movies[person_id])
        # With an id, the row is known not to be any film that has another.
        likely = (
            pk
            for pk, year, imdb_id in theirs
            if (year == row.year and not imdb_id if row.ids else abs(year - (row.year or 0)) <= 1)
        )
        if candidates := tuple(dict.fromkeys(likely)):
            matches[position] = Match(candidates=candidates)
    return matches


def _or_private(own: PrivateMovies, row: ImportRow, match: Match) -> Match:
    """The member's own film comes before any guess at the catalogue's."""
    is_a_guess = not match.movie_id or match.year_off or match.year_assumed
    if is_a_guess and own.count and (movie_id := own.find(movie_query(row))):
        return Match(movie_id, by_id=True)
    return match


def accept_matches(rows: Sequence[ImportRow], matches: Sequence[Match]) -> None:
    """Record the matches of one file's rows. The doubtful ones go to review."""
    # If a file has "Whiplash, 2014" and "Whiplash, 2013", the second is another film, not a slip.
    exact = {match.movie_id for match in matches if not match.year_off}
    # And if it rates "Hamlet" twice with no year, it may mean two of them.
    assumed = Counter(
        (row.part, row.mark, match.movie_id)
        for row, match in zip(rows, matches, strict=True)
        if match.namesakes
    )
    for row, match in zip(rows, matches, strict=True):
        doubtful = (
            (row.unsure_type and not match.by_id)
            or (match.year_off and match.movie_id in exact)
            or (row.mark == Mark.RATING and assumed[row.part, row.mark, match.movie_id] > 1)
        )
        if match.movie_id and not doubtful:
            row.movie_id, row.year_off, row.candidates, row.outcome = match.movie_id, match.year_off, [], ""
            row.year_assumed = match.year_assumed
        elif row.may_be_an_episode and not match.movie_id:
            row.outcome = Outcome.NOT_A_FILM
        else:
            row.candidates = list(match.choices)
            row.outcome = Outcome.AMBIGUOUS if row.candidates else Outcome.MISSING
        if row.outcome in ImportRow.UNMATCHED and row.mark == Mark.NOTHING:  # There is nothing to wait for.
            row.outcome, row.candidates = Outcome.NO_RATING, []


def _written_movie(row: ImportRow) -> Hashable:
    return title_key(row.title), row.year, tuple(map(tuple, row.ids))


def _recall_reviews(user: User, rows: Sequence[ImportRow]) -> None:
    """Spare the member from reviewing the very same row again when they import a newer export."""

    def identity(row: ImportRow) -> Hashable:
        return _written_movie(row), row.mark, row.stars, row.marked_at

    choices = defaultdict(set)
    for row in ImportRow.objects.filter(job__user=user, job__status=Import.Status.DONE, reviewed=True):
        if row.movie_id or row.outcome == Outcome.SKIPPED:  # Otherwise the chosen film has been deleted.
            choices[identity(row)].add(row.movie_id)
    for row in rows if choices else ():
        if len(chosen := choices.get(identity(row), set())) == 1:
            [row.movie_id] = chosen
            row.outcome, row.year_off, row.year_assumed = (
                "" if row.movie_id else Outcome.SKIPPED,
                False,
                False,
            )


def _drop_repeats(rows: Sequence[ImportRow]) -> None:
    def subject(row: ImportRow) -> Hashable:
        movie = row.movie_id or (_written_movie(row), row.outcome == Outcome.NOT_A_FILM)
        return movie, _KIND.get(row.mark, row.mark)

    rows = [row for row in rows if row.outcome != Outcome.BAD_ROW and row.mark not in ImportRow.TASTE_RULES]
    # Most rows are alone, and a group for each would take a third as much memory as the rows.
    hashes = np.fromiter(map(hash, map(subject, rows)), np.int64, len(rows))
    _unique, inverse, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    groups = defaultdict(list)
    for row in compress(rows, counts[inverse] > 1):
        groups[subject(row)].append(row)
    for group in groups.values():
        winner = max(group, key=_precedence)
        for row in group:
            # Two films can share a title and year, and a member can have rated both.
            twin = row.outcome == Outcome.AMBIGUOUS and (
                row.twin_mark not in ("", winner.twin_mark) or _may_be_a_namesake(row, winner)
            )
            if row is not winner and not twin:
                row.outcome, row.note = Outcome.REPEAT, _("See %(place)s.") % {"place": winner.place}
                row.year_off, row.year_assumed, row.candidates = False, False, []


def _may_be_a_namesake(row: ImportRow, other: ImportRow) -> bool:
    """Two rows of one list that say "Hamlet" and no year are not known to be one film."""
    return row.part == other.part and len(row.candidates) > 1 and not movie_query(row).year


def _precedence(row: ImportRow) -> tuple[int, int, float, int]:
    moment = row.marked_at.timestamp() if row.marked_at else float("-inf")
    return _STRENGTH.get(row.mark, 0), row.rank, moment, row.line
