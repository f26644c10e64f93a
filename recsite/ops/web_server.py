"""The web server: gunicorn, on a socket that `serve` holds open across restarts."""

import gc
from collections.abc import Callable

from django.conf import settings
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from recsite.ops.warm_up import warm_up


class WebServer(BaseApplication):
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self.descriptor}",
            "workers": settings.WEB_PROCESSES,
            "worker_class": "gthread",
            "threads": 8,  # A browser's six idle connections each hold one for a while.
            "preload_app": True,
            "post_worker_init": lambda worker: warm_up(),
            "timeout": 120,
            "graceful_timeout": 4,
            "keepalive": 130,  # Longer than a proxy keeps an idle connection, so the proxy closes first.
            "limit_request_line": 8190,
            "control_socket_disable": True,
            "logconfig_dict": settings.LOGGING,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Callable:
        from recsite.wsgi import application

        get_resolver().reverse_dict  # noqa: B018  Imports every view once, before the fork.
        gc.freeze()  # Or each process's collector would touch, and so copy, the memory that they share.
        return application
