import csv
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from catalog.movies.dataset_ids import ItemIds
from recommender.serving.picks import Pick
from recommender.serving.recommendations import top_picks
from recommender.serving.viewer import Viewer
from recsite.accounts.lookup import require_account
from recsite.accounts.models import User
from recsite.core.spreadsheets import as_text

COLUMNS = ["username", "rank", "movielens_id", "title", "like_probability"]


class Command(BaseCommand):
    help = "Print a member's picks, as the site would give them now."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        who = parser.add_mutually_exclusive_group(required=True)
        who.add_argument("username", nargs="?")
        who.add_argument("--all", action="store_true", help="every account that isn't suspended")
        parser.add_argument("--limit", type=int, default=20, help="picks a member (default: 20)")
        parser.add_argument("--csv", action="store_true", help=f"print CSV: {','.join(COLUMNS)}")
        parser.add_argument("--reasons", action="store_true", help="add a reason column to the CSV")

    def handle(self, *args: Any, username: str | None, limit: int, **options: Any) -> None:
        if limit < 1:
            raise CommandError("--limit must be 1 or more.")
        everyone = User.objects.filter(is_active=True).order_by("id")
        users = list(everyone) if username is None else [require_account(username)]
        lists = self.lists(users, limit)
        if options["csv"]:
            self.print_csv(lists, options["reasons"])
        else:
            self.print_text(lists)

    def lists(self, users: list[User], limit: int) -> Iterator[tuple[User, list[Pick]]]:
        for user in tqdm(users, "Members", disable=True if len(users) == 1 else None):
            viewer = Viewer(user, present=False)
            if not viewer.live and user is users[0]:
                self.stderr.write("There is no model yet, so these are popular films. Run `retrain` first.")
            yield user, top_picks(viewer, limit=limit)

    def print_csv(self, lists: Iterable[tuple[User, list[Pick]]], with_reasons: bool) -> None:
        writer, movie_ids = csv.writer(self.stdout, lineterminator="\n"), cache(ItemIds.of)
        writer.writerow(COLUMNS + ["reason"] * with_reasons)
        for user, picks in lists:
            item_by_movie = movie_ids(user.dataset).item_by_movie
            for rank, pick in enumerate(picks, 1):
                row = [
                    as_text(user.username),
                    rank,
                    item_by_movie.get(pick.movie.pk),
                    as_text(pick.movie.title),
                ]
                writer.writerow(
                    [*row, f"{pick.like_probability:.4f}", *([pick.reason.text] if with_reasons else [])]
                )

    def print_text(self, lists: Iterable[tuple[User, list[Pick]]]) -> None:
        for user, picks in lists:
            self.stdout.write(f"Picks for {user.username}")
            for rank, pick in enumerate(picks, 1):
                self.stdout.write(
                    f"{rank:3}. {pick.movie}  {pick.like_probability:.0%}\n     {pick.reason.text}"
                )
