"""A lock that a run's process holds for as long as it lives.

Heartbeats come from a thread, which a long compiled call can starve on a busy machine. The lock needs none.
"""

from contextlib import AbstractContextManager

from recsite.core.database.locks import Lock

_TRAINING = Lock("training")


def being_present() -> AbstractContextManager[None]:
    """The lock is a shared one, so that a run given up for dead cannot block the next."""
    return _TRAINING.held(shared=True)


def is_anyone_present() -> bool:
    return _TRAINING.is_held()
