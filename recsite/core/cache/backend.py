"""The site's cache: Redis where there is one and it answers, else a file on this machine.

Django's Redis cache raises when Redis is down, cannot start and raise a counter in one step, and clears
the task queues along with itself. This one never raises: with no store left, reads miss and counts are zero.
"""

import pickle
import sqlite3
from functools import cache
from pathlib import Path
from typing import Any

from django.core.cache.backends.base import DEFAULT_TIMEOUT, BaseCache

from recsite.core.cache.local import LocalStore
from recsite.core.clock import SKEW
from recsite.core.outages import Breaker

FOREVER_SECONDS = 10 * 365 * 86400


@cache
def _open_stores(path: Path, redis_url: str) -> list[tuple[Any, Breaker]]:
    """Give the stores, best first. Django makes a backend for each thread, and they all share these."""
    stores: list[tuple[Any, Breaker]] = [(LocalStore(path), Breaker("The cache file", sqlite3.Error))]
    if redis_url:
        from redis import RedisError

        from recsite.core.cache.remote import RedisStore

        stores.insert(0, (RedisStore(redis_url), Breaker("Redis", RedisError)))
    return stores


class SharedCache(BaseCache):
    def __init__(self, location: Path, params: dict[str, Any]) -> None:
        super().__init__(params)
        self.stores = _open_stores(location, params["OPTIONS"]["redis_url"])

    def get(self, key: str, default: Any = None, version: int | None = None) -> Any:
        stored = self._ask("get", self.make_key(key, version))
        return default if stored is None else pickle.loads(stored)

    def set(self, key: str, value: Any, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None) -> None:
        self._put(self.make_key(key, version), value, timeout, replace=True)

    def add(self, key: str, value: Any, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None) -> bool:
        return self._put(self.make_key(key, version), value, timeout, replace=False)

    def delete(self, key: str, version: int | None = None) -> bool:
        return bool(self._ask("delete", self.make_key(key, version)))

    def clear(self) -> None:
        self._ask("clear")

    def count(self, key: str, amount: int, seconds: float) -> tuple[int, float]:
        """Add to a counter that lasts `seconds` from its first use. Give its total and the seconds left."""
        key = f"count:{key}"
        counted = self._ask("count", key, amount, seconds)
        if counted and counted[1] > seconds + SKEW.total_seconds():  # Begun by a clock that ran ahead.
            self._ask("delete", key)
            counted = self._ask("count", key, amount, seconds)
        return counted or (0, 0.0)

    def _put(self, key: str, value: Any, timeout: Any, replace: bool) -> bool:
        seconds = self.default_timeout if timeout is DEFAULT_TIMEOUT else timeout
        seconds = FOREVER_SECONDS if seconds is None else max(seconds, 1e-6)
        return self._ask("put", key, pickle.dumps(value), seconds, replace) is not False

    def _ask(self, operation: str, *arguments: Any) -> Any:
        for store, breaker in self.stores:
            if breaker.is_closed:
                with breaker:
                    return getattr(store, operation)(*arguments)
        return None
