import os
import shlex
import socket
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connections

from recsite.accounts.models import User
from recsite.core.database.locks import SERVING
from recsite.ops.backups.automatic import prune_backups
from recsite.ops.data_folder import checkpoint, refuse_models_without_database
from recsite.ops.management.commands.run_part import PARTS
from recsite.ops.server.addresses import host_names, listen
from recsite.ops.server.start_page import showing_progress
from recsite.ops.supervisor import ChildProcess, Supervisor
from recsite.ops.upgrades import upgrade_database

# glibc gives each thread a heap of its own, and what one frees is then of no use to the others.
FEW_ARENAS = {"MALLOC_ARENA_MAX": "2"}


class Command(BaseCommand):
    help = "Migrate, then run the web server, the workers and the schedule until stopped."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 serves every network (%(default)s).")
        parser.add_argument("--port", type=int, default=8000, help="(%(default)s)")
        parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="The parts to run here.")

    def handle(self, *args: Any, host: str, port: int, only: list[str], **options: Any) -> None:
        host = host.strip("[]")
        os.environ["PYTHONUNBUFFERED"] = "1"
        with ExitStack() as running:
            # A busy port is reported before anything slow.
            listener = running.enter_context(listen(host, port)) if "web" in only else None
            refuse_models_without_database()
            running.enter_context(SERVING.held(shared=True))
            running.callback(checkpoint)  # Once every part has stopped.
            supervisor = running.enter_context(Supervisor())
            with showing_progress(listener) if listener else nullcontext(bool) as is_starting:
                start_web = cache(lambda: listener and self.start_web(supervisor, listener, host))
                self.prepare(supervisor, start_web)
                connections.close_all()
                os.dup2(1, 2)  # From here on there is only the log.
                if listener and (web := start_web()):
                    self.wait_for_web(web, is_starting)
                    url = settings.SITE_URL or f"http://{host_names(host)[0]}:{listener.getsockname()[1]}"
                    self.say(f"\nRecsite is ready at {url}/")
            self.start_workers(supervisor, set(only) - {"web"})
            self.say(f"Data folder: {settings.DATA_DIR}\nPress Ctrl-C to stop.")
            while True:
                try:
                    prune_backups()  # Here, since any host may have taken one, and not each has a worker.
                except OSError as error:
                    self.say(f"Old backups could not be deleted: {error}")
                supervisor.watch(seconds=3600)

    def prepare(self, supervisor: Supervisor, start_web: Callable[[], object]) -> None:
        """Get the data ready. It may call `start_web` early, to have the server load meanwhile."""
        upgrade_database(self.progress)
        if not User.objects.members().filter(is_superuser=True).exists():
            self.say(f"There is no admin yet. Make one with: {self.command_line('createsuperuser')}")

    def start_web(self, supervisor: Supervisor, listener: socket.socket, host: str) -> ChildProcess:
        hosts = {"RECSITE_HOSTS": ",".join([*settings.ALLOWED_HOSTS, *host_names(host)])}
        arguments = ["run_part", "web", "--descriptor", str(listener.fileno())]
        return supervisor.start(ChildProcess(arguments, FEW_ARENAS | hosts, [listener.fileno()]))

    def wait_for_web(self, web: ChildProcess, is_starting: Callable[[], bool]) -> None:
        while is_starting():
            if web.process.poll() is not None:
                raise CommandError("The web server could not start. Its reason is above.")
            time.sleep(0.05)

    def start_workers(self, supervisor: Supervisor, parts: set[str]) -> None:
        if parts >= {"worker", "schedule"}:
            parts = parts - {"worker", "schedule"}
            supervisor.start(ChildProcess(["run_part", "worker", "--with-schedule"], FEW_ARENAS))
        for part in sorted(parts):
            supervisor.start(ChildProcess(["run_part", part], FEW_ARENAS))

    def command_line(self, arguments: str) -> str:
        """Spell a command so that it can be pasted into another terminal."""
        script = Path(sys.argv[0]).absolute()
        words = {"manage.py": [sys.executable, str(script)], "__main__.py": [sys.executable, "-m", "recsite"]}
        line = f"{shlex.join(words.get(script.name, [str(script)]))} {arguments}"
        if "RECSITE_DATA_DIR" in os.environ:
            return f"RECSITE_DATA_DIR={shlex.quote(str(settings.DATA_DIR))} {line}"
        return line

    def say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()

    def progress(self, text: str) -> None:
        self.stderr.write(text, style_func=str)
