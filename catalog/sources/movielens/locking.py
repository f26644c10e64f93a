"""Data sets are imported and removed one at a time.

Two imports would each add the films that neither found in the catalogue, and each would take the other for
one that was cut short and count its ratings twice.
"""

from contextlib import AbstractContextManager

from django.utils.translation import gettext as _

from recsite.core.database.locks import Lock
from recsite.core.progress import ProgressLog

_DATA_SETS = Lock("datasets")


def one_at_a_time(progress: ProgressLog) -> AbstractContextManager[None]:
    return _DATA_SETS.held(waiting=lambda: progress(_("Waiting for another data set’s import or removal")))
