"""uvicorn's HTTP protocol, with the limits on a request's head that it lacks."""

import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

IDLE_SECONDS = 130  # Longer than a proxy keeps an idle connection, so the proxy closes first.
MAX_HEAD_BYTES = 64 * 2**10
MAX_URL_BYTES = 8190


class Protocol(HttpToolsProtocol):
    """A whole head must follow the opening of a connection, or its last answer, in time and within size."""

    head_bytes: int | None = None  # None outside a head.
    head_timer: asyncio.TimerHandle

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._expect_head()

    def connection_lost(self, exc: Exception | None) -> None:
        self.head_timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: Any) -> None:
        super().data_received(data)
        if self.head_bytes is not None and not self.transport.is_closing():
            self.head_bytes += len(data)
            if self.head_bytes > MAX_HEAD_BYTES:
                self.send_400_response("The request's headers are too long.")

    def on_message_begin(self) -> None:
        self.head_bytes = 0
        super().on_message_begin()

    def on_url(self, url: bytes) -> None:
        super().on_url(url)
        if len(self.url) > MAX_URL_BYTES:
            raise ValueError("The address is too long.")  # The parser stops, and the answer is 400.

    def on_headers_complete(self) -> None:
        self.head_bytes = None
        self.head_timer.cancel()
        super().on_headers_complete()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        if self.cycle.response_complete and not self.transport.is_closing():
            self._expect_head()

    def _expect_head(self) -> None:
        self.head_timer = self.loop.call_later(IDLE_SECONDS, self.transport.abort)
