"""Carrying on without a service that is down."""

import logging
import time

logger = logging.getLogger(__name__)
REST_SECONDS = 3


class Breaker:
    """Swallows a service's errors, and then says to leave it alone, so that requests don't each wait."""

    def __init__(self, name: str, *errors: type[Exception]) -> None:
        self.name = name
        self.errors = errors
        self.rest_until = 0.0

    @property
    def is_closed(self) -> bool:
        return time.monotonic() >= self.rest_until

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if error is None and self.rest_until:
            self.rest_until = 0.0
            logger.warning("%s is back.", self.name)
        if not isinstance(error, self.errors):
            return False
        if not self.rest_until:
            logger.warning("%s is unavailable, carrying on without it: %s", self.name, error)
        self.rest_until = time.monotonic() + REST_SECONDS
        return True
