"""A throw-away copy of an installation behind its real web server, with members to ask as."""

from __future__ import annotations

import gzip
import json
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from urllib3 import encode_multipart_formdata

from tests.processes import ROOT, Site

NO_LIMIT = str(10**9)
_CSRF = "a" * 32


class Form(dict[str, Any]):
    """A form's fields. A file is a pair of its name and bytes."""


def _as_json(body: object) -> tuple[bytes | None, str]:
    return json.dumps(body).encode() if body else None, "application/json"


class ServedCopy:
    def __init__(self, site: Site, cast: dict[str, Any]) -> None:
        self.site, self.cast = site, cast  # See benchmarks.request_cast.
        self.connection = HTTPConnection(site.url.removeprefix("http://"))  # Adds less time than `requests`.

    def __str__(self) -> str:
        return f"{self.cast['ratings']:,} ratings of {self.cast['films']:,} films"

    def ask(self, who: str, path: str, method: str = "GET", body: object = None) -> tuple[int, bytes, float]:
        """Give a request's status, body and seconds. It is made as a phone or browser would: with gzip.

        A body is sent as JSON, unless it is a `Form`.
        """
        content, kind = encode_multipart_formdata(body) if isinstance(body, Form) else _as_json(body)
        headers = {"Accept-Encoding": "gzip", "Content-Type": kind} | self.cast["headers"][who]
        if isinstance(body, Form):
            headers |= {"Cookie": f"{headers['Cookie']}; csrftoken={_CSRF}", "X-CSRFToken": _CSRF}
        start = time.perf_counter()
        self.connection.request(method, path, content, headers)
        response = self.connection.getresponse()
        content = response.read()
        seconds = time.perf_counter() - start
        return (
            response.status,
            gzip.decompress(content) if response.getheader("Content-Encoding") else content,
            seconds,
        )

    def time(self, who: str, path: str, method: str = "GET", body: object = None) -> float:
        status, content, seconds = self.ask(who, path, method, body)
        if status >= 300 and not (isinstance(body, Form) and status == 302):
            raise SystemExit(f"{method} {path} answered {status}: {content[:200]!r}")
        return seconds


@contextmanager
def serve_copy(data_folder: Path, checkout: Path = ROOT, **environment: str) -> Iterator[ServedCopy]:
    """Serve a copy of a stopped SQLite installation, which itself is left as it was."""
    with (
        TemporaryDirectory() as folder,
        Site(
            folder, checkout, DATABASE_URL="", RECSITE_MEMBER_REQUESTS_A_MINUTE=NO_LIMIT, **environment
        ) as site,
    ):
        shutil.copytree(data_folder, site.data)
        cast = json.loads(site.python("from benchmarks.request_cast import print_cast; print_cast()"))
        server = site.serve("--only", "web")
        try:
            yield ServedCopy(site, cast)
        finally:
            server.terminate()
            server.wait()
