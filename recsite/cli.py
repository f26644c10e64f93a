"""The `recsite` command, which is also `manage.py`."""

import atexit
import gc
import os
import sys

from recsite.core.memory import return_freed_memory
from recsite.ops.supervisor import stop_with_supervisor

# The site shares its work between cores itself, and a library's own threads would only fight it for them.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}


def main() -> None:
    os.umask(0o077)  # The data folder may have been made by hand, open to other users.
    os.environ.update(ONE_THREAD)
    os.register_at_fork(before=return_freed_memory)
    stop_with_supervisor()
    gc.set_threshold(10_000)  # At the usual 700, starts, imports and pages keep looking for garbage.
    atexit.register(gc.freeze)  # Or Python would spend a fifth of a second looking for garbage as it exits.

    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line
    from django.db import DatabaseError
    from environs import EnvError

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "recsite.settings")
    try:
        execute_from_command_line()
    except (EnvError, ImproperlyConfigured) as error:
        sys.exit(str(error))
    except DatabaseError:
        from recsite.ops.schema import explain_database_error

        if explanation := explain_database_error():
            sys.exit(explanation)
        raise
    except KeyboardInterrupt:
        sys.exit(130)
