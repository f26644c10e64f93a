"""Rate limits, counted in the cache that all web processes share."""

import hashlib
import ipaddress
from dataclasses import dataclass
from math import ceil
from typing import cast

from django.conf import settings
from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.translation import ngettext

from recsite.core.cache.backend import SharedCache

_counters = cast(SharedCache, cache)


class TooManyAttempts(ValidationError):
    """A form shows it like any other error. It is answered with 429 and `retry_after` seconds."""

    def __init__(self, retry_after: int) -> None:
        minutes = ceil(retry_after / 60)
        message = ngettext(
            "Too many attempts. Try again in a minute.",
            "Too many attempts. Try again in %(minutes)s minutes.",
            minutes,
        )
        super().__init__(message % {"minutes": minutes}, code="throttled")
        self.retry_after = retry_after


@dataclass(frozen=True)
class Limit:
    """At most `allowed` uses by one subject in the `seconds` that follow the first."""

    name: str
    allowed: int
    seconds: int

    def spend(self, subject: object) -> None:
        """Count one use, and raise TooManyAttempts if it is one too many."""
        used, seconds_left = _counters.count(self._key(subject), 1, self.seconds)
        if used > self.allowed:
            raise TooManyAttempts(max(1, ceil(seconds_left)))

    def check(self, subject: object) -> None:
        """Raise TooManyAttempts if nothing is left, without counting a use."""
        used, seconds_left = _counters.count(self._key(subject), 0, self.seconds)
        if used >= self.allowed:
            raise TooManyAttempts(max(1, ceil(seconds_left)))

    def record(self, subject: object) -> None:
        _counters.count(self._key(subject), 1, self.seconds)

    def _key(self, subject: object) -> str:
        return f"{self.name}:{hashlib.blake2b(ascii(subject).encode(), digest_size=16).hexdigest()}"


def client_address(request: HttpRequest) -> str:
    """Give the address to count against. Only what the site's own proxies appended is believed."""
    forwarded = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")
    hops = [*filter(None, map(str.strip, forwarded)), request.META.get("REMOTE_ADDR", "")]
    hop = hops[-1 - settings.TRUSTED_PROXIES] if len(hops) > settings.TRUSTED_PROXIES else hops[-1]
    try:
        address = ipaddress.IPv6Address(hop)
    except ValueError:
        return hop
    # One IPv6 subscriber holds a whole /64.
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
