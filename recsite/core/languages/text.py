"""Messages that are defined before the reader's language is known."""

from operator import mod

from django.utils.functional import lazy

lazy_format = lazy(mod, str)  # `message % values`, put off until it is shown
