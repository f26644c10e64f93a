"""Runs the site's parts as child processes: restarts one that dies, and stops them all together.

It is our own, since honcho restarts nothing, and supervisord cannot migrate or load the sample first.
"""

import logging
import math
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

logger = logging.getLogger(__name__)

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
GRACE_SECONDS = 7  # Under the ten that Docker allows.
RESTART_SECONDS = 2  # The least time between two starts of one part.
SUPERVISED = "RECSITE_SUPERVISED"


@dataclass
class ChildProcess:
    """One of this program's own commands."""

    arguments: Sequence[str]
    environment: dict[str, str] = field(default_factory=dict)
    descriptors: Sequence[int] = ()

    def start(self) -> None:
        # -P and the explicit path run this very code, whatever the working directory holds.
        path = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
        self.started_at = time.monotonic()
        # Ctrl-C is the supervisor's. The child inherits this mask, so it is deaf to it even while starting.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "recsite", *self.arguments],
                env=os.environ | self.environment | {SUPERVISED: "1", "PYTHONPATH": os.pathsep.join(path)},
                pass_fds=self.descriptors,
                stdin=subprocess.PIPE,  # See stop_with_supervisor.
            )
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


class Supervisor:
    """Within its block a stop signal is a quiet exit, and leaving the block stops every child."""

    def __init__(self) -> None:
        self.children: list[ChildProcess] = []

    def __enter__(self) -> Self:
        sys.unraisablehook = repeat_lost_exit
        for number in STOP_SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
                signal.signal(number, lambda *_: sys.exit(0))
        return self

    def start(self, child: ChildProcess) -> ChildProcess:
        child.start()
        self.children.append(child)
        return child

    def wait_for(self, child: ChildProcess) -> int:
        """Give a child's exit status, and stop watching it."""
        status = child.process.wait()
        self.children.remove(child)
        return status

    def watch(self, seconds: float = math.inf) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            time.sleep(0.25)
            for child in self.children:
                status = child.process.poll()
                if status is not None and time.monotonic() - child.started_at > RESTART_SECONDS:
                    logger.warning("%s ended with %s; starting it again", " ".join(child.arguments), status)
                    child.start()

    def __exit__(self, *error: object) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        for child in self.children:
            child.process.terminate()
        deadline = time.monotonic() + GRACE_SECONDS
        for child in self.children:
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(max(0, deadline - time.monotonic()))
            child.process.kill()
            child.process.wait()


def stop_with_supervisor() -> None:
    """In a child: stop if the supervisor is killed, which closes standard input."""

    def wait() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(GRACE_SECONDS)
        os._exit(1)

    if os.environ.pop(SUPERVISED, None):
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # So that it can tidy up.
        sys.unraisablehook = repeat_lost_exit
        threading.Thread(target=wait, daemon=True).start()


def repeat_lost_exit(unraisable: Any) -> None:
    """Send a stop signal again if its SystemExit was raised inside a finaliser, where Python drops it."""
    if issubclass(unraisable.exc_type, SystemExit):
        threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGTERM]).start()
    else:
        sys.__unraisablehook__(unraisable)
