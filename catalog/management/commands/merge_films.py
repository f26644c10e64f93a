from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from catalog.models import Movie
from catalog.movies.merging import merge_movies
from recsite.core.commands import ReportingCommand
from recsite.core.progress import Report


class Command(ReportingCommand):
    help = "Merge duplicates into one film, with their ratings, lists, credits and outside ids."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("keep", type=int, help="the id of the film that stays, as in its page's address")
        parser.add_argument("duplicates", type=int, nargs="+", help="the ids of the films to merge into it")

    def run(self, **options: Any) -> Report:
        movies = []
        for pk in [options["keep"], *options["duplicates"]]:
            if not (movie := Movie.objects.filter(pk=pk).first()):
                raise CommandError(f"There is no film with the id {pk}.")
            movies.append(movie)
        keep, *duplicates = movies
        merge_movies(keep=keep, duplicates=duplicates)
        return Report(notes=[f"Merged {movie} into {keep}." for movie in duplicates])
