"""Ways to run the online stages that several test modules share."""

import io

from django.core.management import call_command

from catalog.models import Movie
from catalog.sources.online.asking import ask_for
from catalog.sources.online.updating import UpdateRun


def command(*arguments):
    out = io.StringIO()
    call_command(*arguments, stdout=out, stderr=io.StringIO())
    return out.getvalue()


def run(*chosen):
    ask_for(chosen)
    (work := UpdateRun()).work()
    return work


def titles():
    return sorted(Movie.objects.values_list("title", flat=True))
