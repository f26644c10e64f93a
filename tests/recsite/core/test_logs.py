import logging

import pytest

from recsite.core.logs import RedactingFormatter

SECRET = "GVkislzKmxAzuJem-DnE_g"


def line(logger, message, error=None):
    record = logging.makeLogRecord(
        {"name": logger, "msg": message, "exc_info": error and (type(error), error, None)}
    )
    return RedactingFormatter().format(record)


@pytest.mark.parametrize(
    ("logger", "message"),
    [
        ("gunicorn.error", f"Error handling request GET /accounts/signup/?next=/&invitation={SECRET}"),
        ("gunicorn.error", f"Error handling request GET /accounts/password/reset/confirm/?key=1-{SECRET}"),
        ("django.request", f"Internal Server Error: /nights/join/{SECRET}/"),
        ("django.security.csrf", f"Forbidden (CSRF cookie not set.): /nights/join/{SECRET}/"),
        ("celery.worker", f"Cannot connect to redis://:{SECRET}@cache:6379/0"),
    ],
)
def test_secrets_are_cut_out(logger, message):
    assert SECRET not in line(logger, message)
    assert line(logger, message).startswith(message[:20])


def test_tracebacks_are_covered_too():
    assert line("any", "Failed", OSError(f"postgres://site:{SECRET}@db/site")).endswith(
        "postgres://…@db/site"
    )


def test_ordinary_lines_are_untouched():
    assert line("django.request", "Internal Server Error: /films/12/") == "Internal Server Error: /films/12/"
