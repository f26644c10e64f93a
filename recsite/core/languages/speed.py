"""Keeping translation from slowing the English pages, which ask for the language a hundred times each."""

import threading

from django.conf import settings
from django.utils.translation import trans_real


def shorten_lookups() -> None:
    # Django's own storage also follows async tasks, at ten times the cost. No view here is async.
    trans_real._active = threading.local()  # type: ignore[attr-defined]
    # The messages are English already, so there is nothing to find in each app's empty catalogue.
    trans_real.translation(settings.LANGUAGE_CODE).gettext = str  # type: ignore[assignment,method-assign]
