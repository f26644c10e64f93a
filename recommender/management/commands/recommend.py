import csv
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache, partial
from typing import Any, NamedTuple, Self

from django.core.management.base import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from catalog.models import Movie
from catalog.movies.dataset_ids import ItemIds
from recommender.engine.threads import count_cores
from recommender.serving.live import live_model
from recommender.serving.movies import MovieLookup
from recommender.serving.recommendations import NONE_SKIPPED, ModelSource, Options, top_picks
from recommender.serving.viewer import Viewer
from recsite.accounts.lookup import require_account
from recsite.accounts.models import User
from recsite.core.processes import map_in_processes
from recsite.core.spreadsheets import as_text

COLUMNS = ["username", "rank", "movielens_id", "title", "like_probability"]
MEMBERS_WORTH_A_PROCESS = 100


class Line(NamedTuple):
    """All that is printed of a pick, and so all that passes between processes."""

    movie_id: int
    title: str
    label: str
    like_probability: float
    reason: str

    @classmethod
    def of(cls, movie: Movie, like_probability: float, reason: str = "") -> Self:
        return cls(movie.pk, movie.title, str(movie), like_probability, reason)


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
        if not live_model():
            self.stderr.write("There is no model yet, so these are popular films. Run `retrain` first.")
        lists = self.lists(users, limit, with_reasons=options["reasons"] or not options["csv"])
        if options["csv"]:
            self.print_csv(lists, options["reasons"])
        else:
            self.print_text(lists)

    def lists(self, users: list[User], limit: int, with_reasons: bool) -> Iterator[tuple[User, list[Line]]]:
        work = partial(list_picks, limit=limit, with_reasons=with_reasons)
        processes = min(count_cores(), len(users) // MEMBERS_WORTH_A_PROCESS)
        shown = tqdm(users, "Members", disable=True if len(users) == 1 else None)
        with closing(map_in_processes(work, users, processes)) as lists:
            yield from zip(shown, lists, strict=True)

    def print_csv(self, lists: Iterable[tuple[User, list[Line]]], with_reasons: bool) -> None:
        writer, movie_ids = csv.writer(self.stdout, lineterminator="\n"), cache(ItemIds.of)
        writer.writerow(COLUMNS + ["reason"] * with_reasons)
        for user, lines in lists:
            item_by_movie = movie_ids(user.dataset).item_by_movie
            for rank, line in enumerate(lines, 1):
                row = [as_text(user.username), rank, item_by_movie.get(line.movie_id), as_text(line.title)]
                writer.writerow([*row, f"{line.like_probability:.4f}", *[line.reason] * with_reasons])

    def print_text(self, lists: Iterable[tuple[User, list[Line]]]) -> None:
        for user, lines in lists:
            self.stdout.write(f"Picks for {user.username}")
            for rank, line in enumerate(lines, 1):
                self.stdout.write(f"{rank:3}. {line.label}  {line.like_probability:.0%}\n     {line.reason}")


def list_picks(user: User, limit: int, with_reasons: bool) -> list[Line]:
    viewer = Viewer(user, present=False)
    if with_reasons or not viewer.live:
        return [
            Line.of(pick.movie, pick.like_probability, pick.reason.text)
            for pick in top_picks(viewer, limit=limit)
        ]
    movie_ids = ModelSource(viewer, Options()).rank(NONE_SKIPPED, limit)
    like_probabilities, indices = (
        viewer.like_probabilities(movie_ids),
        viewer.model.indices_of(movie_ids).tolist(),
    )
    movies = MovieLookup(viewer.model, cited=indices)
    return [Line.of(movie, like_probabilities[movie.pk]) for movie in movies(indices)]
