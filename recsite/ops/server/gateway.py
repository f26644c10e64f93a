"""Lending Django's few threads only to requests that are ready, and no route more than its share of them.

An event loop waits for slow clients: a body is received whole before a thread sees it, and an answer is
made whole before it is sent. Django's own ASGI handler would start a thread, and so a database connection,
for each request, and the WSGI adapters of asgiref and a2wsgi hold a thread while a client reads.
"""

import asyncio
import io
import sys
from collections import defaultdict
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import lru_cache
from tempfile import SpooledTemporaryFile
from typing import IO, Any, TypeVar
from urllib.parse import unquote_to_bytes

from django.conf import settings
from django.urls import Resolver404, resolve

from recsite.web.body_limit import MAX_BODY_MEGABYTES
from recsite.web.health import HEALTH_PATHS

THREADS = 8
# A bulkhead: a burst of sign-ins or movie nights queues behind itself. More would only fight for the GIL.
THREADS_A_ROUTE = 2
STALL_SECONDS = 60  # The longest wait for the next piece of a body, in either direction.
CHUNK_BYTES = 256 * 2**10  # A longer body waits on disk.
MAX_BODY_BYTES = MAX_BODY_MEGABYTES * 2**20
MAX_WAITING_BYTES = 4 * MAX_BODY_BYTES  # Of all the uploads that one process holds.

T = TypeVar("T")
Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


class _Refused(Exception):
    """Its arguments are a status and a sentence."""


class Gateway:
    """An ASGI application that runs a WSGI one."""

    def __init__(self, application: Callable) -> None:
        self.application = application
        # The thread last used is lent first: its database connection has the likeliest pages at hand.
        self.idle_threads: asyncio.LifoQueue[ThreadPoolExecutor] = asyncio.LifoQueue()
        for _ in range(THREADS):
            self.idle_threads.put_nowait(ThreadPoolExecutor(1, "request"))
        self.health_thread = ThreadPoolExecutor(1, "health")
        self.bulkheads: dict[object, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(THREADS_A_ROUTE)
        )
        self.waiting_bytes = 0

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        environ = _environ(scope)
        with _spool() as answer:
            try:
                with ExitStack() as held:
                    await self._receive_body(environ, receive, held)
                    start = await self._take_turn(scope["path"], environ, answer)
            except _Refused as refusal:
                return await _refuse(send, *refusal.args)
            except asyncio.CancelledError:
                return await _refuse(send, 503, "The site is stopping.")
            await send(start | {"type": "http.response.start"})
            with suppress(TimeoutError, asyncio.CancelledError):  # The server then drops the connection.
                await _send_body(answer, send)

    async def _receive_body(self, environ: Message, receive: Receive, held: ExitStack) -> None:
        """A body that is too long is left unread, for Django to refuse by its length."""
        declared = int(environ.get("CONTENT_LENGTH") or 0)
        if not 0 < declared <= MAX_BODY_BYTES and "HTTP_TRANSFER_ENCODING" not in environ:
            return
        body, size, more = held.enter_context(_spool()), 0, True

        @held.callback
        def release() -> None:
            self.waiting_bytes -= size

        while more and size <= MAX_BODY_BYTES:
            message: Message = {}
            with suppress(TimeoutError):
                async with asyncio.timeout(STALL_SECONDS):
                    message = await receive()
            if message.get("type") != "http.request":
                raise _Refused(408, "The request did not arrive whole.")
            written, more = body.write(message.get("body", b"")), message.get("more_body", False)
            size += written
            self.waiting_bytes += written
            if size > CHUNK_BYTES and self.waiting_bytes > MAX_WAITING_BYTES:
                raise _Refused(503, "Too many uploads are under way. Try again in a minute.")
        body.seek(0)
        environ.update({"wsgi.input": body, "CONTENT_LENGTH": str(size)})

    async def _take_turn(self, path: str, environ: Message, answer: IO[bytes]) -> Message:
        loop = asyncio.get_running_loop()
        if path in HEALTH_PATHS:
            return await loop.run_in_executor(self.health_thread, self._respond, environ, answer)
        async with self.bulkheads[environ["REQUEST_METHOD"] == "GET", _route(path)]:
            return await self.in_a_thread(self._respond, environ, answer)

    async def in_a_thread(self, work: Callable[..., T], *arguments: object) -> T:
        thread = await self.idle_threads.get()
        try:
            return await asyncio.get_running_loop().run_in_executor(thread, work, *arguments)
        finally:
            self.idle_threads.put_nowait(thread)

    def _respond(self, environ: Message, answer: IO[bytes]) -> Message:
        start: Message = {}

        def start_response(status: str, headers: list[tuple[str, str]]) -> None:
            start["status"] = int(status[:3])
            start["headers"] = [(name.encode(), value.strip().encode("latin-1")) for name, value in headers]

        chunks = self.application(environ, start_response)
        try:
            for chunk in chunks:
                answer.write(chunk)
        finally:
            chunks.close()
        return start


async def _refuse(send: Send, status: int, text: str) -> None:
    headers = [(b"content-type", b"text/plain"), (b"connection", b"close")]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": f"{text}\n".encode()})


async def _send_body(answer: IO[bytes], send: Send) -> None:
    size, more = answer.tell(), True
    answer.seek(0)
    while more:
        chunk = answer.read(CHUNK_BYTES)
        more = answer.tell() < size
        async with asyncio.timeout(STALL_SECONDS):
            await send({"type": "http.response.body", "body": chunk, "more_body": more})


def _spool() -> Any:
    return SpooledTemporaryFile(CHUNK_BYTES, dir=str(settings.DATA_DIR))  # /tmp is often held in memory.


@lru_cache(1024)
def _route(path: str) -> str:
    try:
        return resolve(path).route
    except Resolver404:
        return "static files, and what isn't found"


def _environ(scope: Message) -> Message:
    client, (host, port) = (scope.get("client") or [""])[0], scope["server"]
    environ = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": client,
        "wsgi.input": io.BytesIO(),
        "wsgi.errors": sys.stderr,
    }
    for name, value in scope["headers"]:
        if b"_" in name:  # X_Forwarded_For would pass a proxy, and be read here as X-Forwarded-For.
            continue
        key, text = name.decode("latin-1").upper().replace("-", "_"), value.decode("latin-1")
        key = key if key in ("CONTENT_TYPE", "CONTENT_LENGTH") else f"HTTP_{key}"
        separator = "; " if key == "HTTP_COOKIE" else ","
        environ[key] = environ[key] + separator + text if key in environ else text
    by_local_proxy = client in ("127.0.0.1", "::1") and environ.get("HTTP_X_FORWARDED_PROTO") == "https"
    environ["wsgi.url_scheme"] = "https" if by_local_proxy else "http"
    return environ
