"""Expiring values in Redis, shared by every machine."""

from math import ceil
from typing import Any

from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry

PREFIX = "recsite-cache:"
PATIENCE_SECONDS = 0.5


class RedisStore:
    def __init__(self, url: str) -> None:
        self.redis: Any = Redis.from_url(
            url,
            socket_timeout=PATIENCE_SECONDS,
            socket_connect_timeout=PATIENCE_SECONDS,
            retry=Retry(NoBackoff(), 0),
        )

    def get(self, key: str) -> bytes | None:
        return self.redis.get(PREFIX + key)

    def put(self, key: str, value: bytes, seconds: float, replace: bool) -> bool:
        return bool(self.redis.set(PREFIX + key, value, px=ceil(seconds * 1000), nx=not replace))

    def count(self, key: str, amount: int, seconds: float) -> tuple[int, float]:
        key = PREFIX + key
        steps = self.redis.pipeline().set(key, 0, px=ceil(seconds * 1000), nx=True).incrby(key, amount)
        _, total, milliseconds = steps.pttl(key).execute()
        return total, milliseconds / 1000

    def delete(self, key: str) -> bool:
        return bool(self.redis.delete(PREFIX + key))

    def clear(self) -> None:
        # Not FLUSHDB: the task queues live in the same database.
        for key in self.redis.scan_iter(PREFIX + "*"):
            self.redis.delete(key)
