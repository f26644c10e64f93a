"""Answering with the progress of a slow start, until the web processes take over the socket.

The steps run in several processes. They report through a file, which the first web process deletes.
"""

import json
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from select import select
from socketserver import ThreadingMixIn
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

from django.conf import settings
from django.core.handlers.wsgi import WSGIRequest
from django.db.models import TextChoices
from django.template import Context, Engine
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

PROGRESS_FILE = "RECSITE_PROGRESS_FILE"
POLL_SECONDS, RETRY_SECONDS = 0.05, 2


class StartStep(TextChoices):
    BACKUP = "backup", gettext_lazy("Backing up before the upgrade")
    DATABASE = "database", gettext_lazy("Setting up the database")
    SAMPLE = "sample", gettext_lazy("Loading films and ratings")
    TRAINING = "training", gettext_lazy("Learning from the ratings")
    WARM_UP = "warm-up", gettext_lazy("Getting the first picks ready")


def report(step: StartStep) -> None:
    """Say that a step has begun. Outside a starting `serve` this does nothing."""
    if name := os.environ.get(PROGRESS_FILE):
        with open(name, "a") as file:
            file.write(f"{step.value}\n")


def has_begun(step: StartStep) -> bool:
    name = os.environ.get(PROGRESS_FILE)
    return name is not None and step.value in Path(name).read_text().split()


def finish() -> None:
    if name := os.environ.get(PROGRESS_FILE):
        Path(name).unlink(missing_ok=True)


@contextmanager
def showing_progress(listener: socket.socket) -> Iterator[Callable[[], bool]]:
    """Answer on the socket from the first reported step. Gives a way to ask whether that is still so."""
    path = settings.DATA_DIR / f"starting-{listener.getsockname()[1]}"
    path.write_text("")
    os.environ[PROGRESS_FILE] = str(path)
    thread = threading.Thread(target=_Server(listener, path).run, daemon=True)
    thread.start()
    try:
        yield thread.is_alive
    finally:
        finish()
        del os.environ[PROGRESS_FILE]
        thread.join()


class _Handler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, *args: Any) -> None:
        """The address may hold an invitation's key."""


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True

    def __init__(self, listener: socket.socket, path: Path) -> None:
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        listener.setblocking(False)  # A web process may take a connection between select and accept.
        self.socket, self.path, self.steps = listener, path, list[str]()
        self.server_name, self.server_port = listener.getsockname()[:2]
        self.setup_environ()
        self.set_app(self.respond)
        # The site's own engine would load every app's template tags, and the recommender with them.
        folders: Any = settings.TEMPLATES[0]["DIRS"]
        self.engine = Engine(dirs=folders, libraries={"i18n": "django.templatetags.i18n"})

    def run(self) -> None:
        with suppress(FileNotFoundError):
            while True:
                self.steps = self.path.read_text().split()
                if not self.steps:
                    time.sleep(POLL_SECONDS)  # On a quick start, requests simply wait for the site.
                elif select([self.socket], [], [], POLL_SECONDS)[0] and self.path.exists():
                    self.handle_request()

    def handle_error(self, *args: Any) -> None:
        """A client that stalls or leaves is no fault."""

    def respond(self, environ: Any, start_response: Any) -> list[bytes]:
        request = WSGIRequest(environ)
        path, status = request.path_info, "503 Service Unavailable"
        with translation.override(translation.get_language_from_request(request)):
            steps = [StartStep(step).label for step in dict.fromkeys(self.steps)]
            message = _("The site is starting. Try again in a moment.")
            if path.startswith("/api/"):
                error = {"code": "error", "message": message, "fields": {}}
                kind, body = "application/json", json.dumps({"error": error})
            elif request.method == "GET" and path.endswith("/") and path != "/healthz/":
                context = Context({"steps": steps, "retry_seconds": RETRY_SECONDS})
                status, kind = "200 OK", "text/html"
                body = self.engine.get_template("starting.html").render(context)
            else:
                kind, body = "text/plain", f"{message}\n"
        headers = {"Content-Type": f"{kind}; charset=utf-8", "Cache-Control": "no-store"}
        start_response(status, [*headers.items(), ("Retry-After", str(RETRY_SECONDS))])
        return [body.encode()]
