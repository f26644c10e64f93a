import csv
import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser

from catalog.movies.dataset_ids import ItemIds
from catalog.sources.decoding import decode
from catalog.sources.tables import Row, Rows, check_size, read_table
from recommender.serving.live import live_model
from recommender.serving.viewer import Viewer
from recsite.accounts.lookup import find_account
from recsite.core.spreadsheets import as_text

MAX_BYTES, MAX_ROWS = 256 * 2**20, 10_000_000
_WHOLE_NUMBER = re.compile(r"([0-9]{1,18})(?:[.,]0+)?")


class Command(BaseCommand):
    help = "Print the chance of liking and the predicted stars for each username,movielens_id row of a CSV."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("pairs", type=Path, metavar="PAIRS.csv")

    def handle(self, *args: Any, pairs: Path, **options: Any) -> None:
        rows = read_pairs(pairs)
        if live_model() is None:
            raise CommandError("There is no model yet. Run `retrain` first.")
        self.movie_ids = cache(ItemIds.of)
        by_username = defaultdict(list)
        for row in rows:
            by_username[row.cells.get("username", "")].append(row)
        answers: dict[int, list[str]] = {}
        for username, own_rows in by_username.items():
            answers |= self.predict(username, own_rows)
        writer = csv.writer(self.stdout, lineterminator="\n")
        writer.writerow(["username", "movielens_id", "like_probability", "stars"])
        for row in rows:
            pair = [as_text(row.cells.get(column, "")) for column in ("username", "movielensid")]
            writer.writerow(pair + answers.get(row.line, ["", ""]))

    def predict(self, username: str, rows: list[Row]) -> dict[int, list[str]]:
        """Answer one member's rows, by line, and name those that have no answer."""
        user = find_account(username)
        if user is None:
            self.stderr.write(f"Line {rows[0].line}: there is no account named {username!r}.")
            return {}
        viewer, movie_by_item = Viewer(user, present=False), self.movie_ids(user.dataset).movie_by_item
        numbers = [_WHOLE_NUMBER.fullmatch(row.cells.get("movielensid", "")) for row in rows]
        indices = viewer.model.indices_of(
            [movie_by_item.get(int(number[1]), 0) if number else 0 for number in numbers]
        )
        lines = []
        for row, index in zip(rows, indices, strict=True):
            if index >= 0:
                lines.append(row.line)
            else:
                self.stderr.write(f"Line {row.line}: there is no film {row.cells.get('movielensid', '')!r}.")
        if not lines:
            return {}
        predicted = viewer.member.predict(indices[indices >= 0])
        answers = zip(lines, predicted.like_probability, predicted.stars, strict=True)
        return {
            line: [f"{like_probability:.4f}", f"{stars:.3f}"] for line, like_probability, stars in answers
        }


def read_pairs(path: Path) -> Rows:
    try:
        check_size(path.stat().st_size, MAX_BYTES)
        return read_table(
            decode(path.read_bytes()),
            is_header={"username", "movielensid"}.issubset,
            expected="the columns username and movielens_id",
            max_rows=MAX_ROWS,
        ).rows
    except OSError as error:
        raise CommandError(f"{path}: {error.strerror}.") from error
    except ValidationError as error:
        raise CommandError(f"{path}: {error.messages[0]}") from error
