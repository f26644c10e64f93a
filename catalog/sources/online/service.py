"""Asking a web service politely: one request at a time, under a name, and waiting when told to."""

import time
from collections.abc import Callable
from datetime import timedelta
from string import punctuation
from typing import Any
from urllib.parse import quote

import requests
from django.utils import timezone
from django.utils.translation import gettext as _
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from catalog.models import LookUp
from recsite.core.clock import pending

ATTEMPTS = 3
TIMEOUT_SECONDS = 70  # Wikidata ends a query after 60.
BACKOFF_SECONDS = 5
USUAL_PAUSE_SECONDS, LONGEST_SLEEP_SECONDS = 60, 120
LONGEST_PAUSE = timedelta(days=2)


class Failed(Exception):
    """This request got no usable answer. Another may."""


class Refused(Exception):
    """The service wants no more requests for now."""


class Unauthorized(Refused):
    """The service does not know our token."""


class Service:
    def __init__(
        self,
        name: str,
        url: str,
        *,
        gap: float,
        check: Callable[[], None],
        contact: str = "",
        token: str = "",
    ) -> None:
        """`gap` is the seconds between requests. `check` is called before each, and while waiting."""
        self.name, self.url, self.gap, self.check = name, url, gap, check
        self.pause_key, self.ready_at = f"pause:{name}", 0.0
        self.session = requests.Session()
        owner = quote(contact, safe=punctuation + " ") or "a self-hosted film site"
        self.session.headers["User-Agent"] = f"Recsite-bot/2 ({owner}) requests/{requests.__version__}"
        if token:
            self.session.headers["Authorization"] = f"Bearer {token}"

    def ask(self, method: str, path: str = "", **options: Any) -> dict[str, Any] | None:
        """Give the answer's JSON, or None for a 404."""
        for attempt in range(ATTEMPTS):
            self._wait_for_turn()
            try:
                response = self.session.request(method, self.url + path, timeout=TIMEOUT_SECONDS, **options)
                self.ready_at = time.monotonic() + self.gap
                return self._read(response)
            except requests.RequestException as error:
                # Also JSON that breaks off, which is how Wikidata times out once it has begun to answer.
                problem = (
                    type(error).__name__ if error.response is None else f"HTTP {error.response.status_code}"
                )
                self.ready_at = time.monotonic() + BACKOFF_SECONDS * 2**attempt
        raise Failed(
            _("%(name)s gave no answer in %(attempts)s tries (%(problem)s).")
            % {"name": self.name, "attempts": ATTEMPTS, "problem": problem}
        )

    def _read(self, response: requests.Response) -> dict[str, Any] | None:
        if response.status_code in (401, 403):
            refusal = Unauthorized if response.status_code == 401 else Refused
            raise refusal(
                _("%(name)s refused us (HTTP %(status_code)s). Check the site’s settings.")
                % {"name": self.name, "status_code": response.status_code}
            )
        if response.status_code == 429 or (response.status_code == 503 and "Retry-After" in response.headers):
            # Stored, so that a restart or another process keeps away too.
            until = timezone.now() + min(timedelta(seconds=_retry_after(response)), LONGEST_PAUSE)
            LookUp.objects.update_or_create(key=self.pause_key, defaults={"due_at": until})
        if response.status_code == 404:
            return None
        response.raise_for_status()
        if not isinstance(answer := response.json(), dict):
            raise requests.exceptions.InvalidJSONError
        return answer

    def _wait_for_turn(self) -> None:
        wait = max(0, self.ready_at - time.monotonic())
        if pause := LookUp.objects.filter(pending("due_at", LONGEST_PAUSE), key=self.pause_key).first():
            wait = max(wait, (pause.due_at - timezone.now()).total_seconds())
            if wait > LONGEST_SLEEP_SECONDS:
                until = timezone.localtime(pause.due_at)
                raise Refused(
                    _("%(name)s asked us to wait until %(until)s.")
                    % {"name": self.name, "until": f"{until:%Y-%m-%d %H:%M}"}
                )
        ready_at = time.monotonic() + wait
        self.check()
        while (left := ready_at - time.monotonic()) > 0:
            time.sleep(min(left, 1))
            self.check()


def _retry_after(response: requests.Response) -> float:
    try:
        return Retry().parse_retry_after(response.headers.get("Retry-After", ""))
    except InvalidHeader:
        return USUAL_PAUSE_SECONDS
