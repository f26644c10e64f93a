"""Small jobs on messages: putting one off until the reader's language is known, and ending one."""

import re
from operator import mod

from django.utils.functional import lazy

lazy_format = lazy(mod, str)  # `message % values`, put off until it is shown


def one_full_stop(sentence: str) -> str:
    """Drop the full stop after a title, or a link to one, that has its own: "You liked Mamma Mia!"."""
    return re.sub(r"([.!?…](?:</a>)?)\.$", r"\1", sentence)
