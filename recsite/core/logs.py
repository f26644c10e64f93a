"""The log's format, which keeps secrets out of it."""

import logging
import re

SECRET_IN_URL = re.compile(
    r"(?<=://)[^/\s:@]*:[^/\s]*(?=@)"  # A user and password before a host.
    r"|(?<=\?)[\w-]+=[^\s'\"]*"  # A query, where invitation and reset keys travel.
)
KEY_IN_PATH = re.compile(r"(?<=/)[\w-]{20,}")


class RedactingFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        if record.name.startswith(("django.", "gunicorn", "uvicorn")):  # These quote the paths of requests.
            record.message = KEY_IN_PATH.sub("…", record.message)
        return super().formatMessage(record)

    def format(self, record: logging.LogRecord) -> str:
        return SECRET_IN_URL.sub("…", super().format(record))


class NameTheHostsSetting(logging.Filter):
    """An unknown Host is no fault of the code: drop the traceback, and name the variable to set."""

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = record.getMessage().replace("ALLOWED_HOSTS", "RECSITE_HOSTS"), ()
        record.exc_info = None
        return True
