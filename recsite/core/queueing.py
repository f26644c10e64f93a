"""Handing work to the Celery workers."""

from typing import Any

from django.db import connection, transaction
from kombu.exceptions import KombuError

from recsite.core.outages import Breaker

_broker = Breaker("The task queue", KombuError, OSError)


def queue_task(name: str, *args: Any, **kwargs: Any) -> None:
    """Queue a task once the current transaction commits. Naming it spares the caller importing its module.

    The message is dropped if the broker is down, so work that must happen keeps a row that a scheduled
    task finds again.
    """

    def send() -> None:
        from recsite.celery import app  # Commands that queue nothing need not load Celery.

        if _broker.is_closed:
            with _broker:
                app.signature(name, args, kwargs).apply_async(retry=False)

    if connection.in_atomic_block:
        transaction.on_commit(send)
    else:
        send()  # on_commit would connect to the database just to learn that there is no transaction.
