"""The web processes, on a socket that `serve` holds open across restarts.

gunicorn forks them after Django is loaded, so that they share its memory. uvicorn speaks HTTP in each.
Granian is no faster under Django, starts each process afresh, and cannot be handed a socket.
"""

import asyncio
import gc
import logging
import os
import resource
import sys
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from django.conf import settings
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication
from gunicorn.workers.base import Worker

from recsite.ops.server import start_page
from recsite.ops.server.gateway import Gateway
from recsite.ops.server.protocol import IDLE_SECONDS, Protocol
from recsite.ops.warm_up import Keeper, warm_up

BACKLOG = 2048
OPEN_FILES = 10_240  # Each connection is one. The usual limit is 1,024, and 256 on macOS.
# A light request needs the GIL again after each query, and waits this long for a heavy one to let it go.
SWITCH_SECONDS = 0.001


class WebServer(BaseApplication):
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self.descriptor}",
            "workers": settings.WEB_PROCESSES,
            "worker_class": WebProcess,
            "preload_app": True,
            "timeout": 120,
            "graceful_timeout": 4,
            "control_socket_disable": True,
            "logconfig_dict": settings.LOGGING,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Callable:
        from recsite.wsgi import application

        _allow_many_connections()
        get_resolver().reverse_dict  # noqa: B018  Imports every view once, before the fork.
        if sys.platform == "linux":  # On macOS, the system's linear algebra cannot be used across a fork.
            warm_up()  # The processes then share the compiled code and the search index.
        gc.freeze()  # Or each process's collector would touch, and so copy, the memory that they share.
        return application


class WebProcess(Worker):
    looking: asyncio.Task[None] | None = None

    def run(self) -> None:
        warm_up()
        start_page.finish()
        sys.setswitchinterval(SWITCH_SECONDS)
        self.gateway, self.keeper = Gateway(self.wsgi), Keeper()
        config = uvicorn.Config(
            self.gateway,
            http=Protocol,
            ws="none",
            lifespan="off",
            backlog=BACKLOG,
            proxy_headers=False,  # `client_address` decides whom to believe.
            server_header=False,
            log_config=None,
            access_log=logging.getLogger().isEnabledFor(logging.INFO),
            timeout_keep_alive=IDLE_SECONDS,
            timeout_graceful_shutdown=self.cfg.graceful_timeout - 1,
            timeout_notify=1,
            callback_notify=self.check_in,
        )
        self.server = uvicorn.Server(config)
        if self.alive:
            self.server.run([listener.sock for listener in self.sockets])

    async def check_in(self) -> None:
        self.notify()
        if not self.looking or self.looking.done():
            self.looking = asyncio.create_task(self.gateway.in_a_thread(self.keeper.look))
        if os.getppid() != self.ppid:
            self.server.should_exit = True


def _allow_many_connections() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
