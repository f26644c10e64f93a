import secrets
import time
from collections.abc import Callable

from django.core.management import CommandError
from django.db import transaction

from recsite.accounts.models import User
from recsite.accounts.signup import free_name
from recsite.core.database.locks import PREPARING
from recsite.ops.management.commands.serve import Command as Serve
from recsite.ops.schema import has_tables
from recsite.ops.server.start_page import POLL_SECONDS, StartStep, has_begun
from recsite.ops.supervisor import ChildProcess, Supervisor
from recsite.ops.upgrades import upgrade_database

LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # None that look alike.


class Command(Serve):
    help = "Load the sample data on first use, then do what `serve` does."

    def prepare(self, supervisor: Supervisor, start_web: Callable[[], object]) -> None:
        # Each in a process of its own, which takes its memory with it.
        compiler = None if has_tables() else supervisor.start(ChildProcess(["compile_kernels"]))
        upgrade_database(self.progress)
        with PREPARING.held():
            sample = supervisor.start(ChildProcess(["prepare_sample", "--provisional"]))
            while sample.process.poll() is None and not has_begun(StartStep.TRAINING):
                time.sleep(POLL_SECONDS)
            if sample.process.poll() is None:
                start_web()  # The films are in, so it can index them meanwhile.
            if supervisor.wait_for(sample):
                raise CommandError("The sample could not be set up.")
            self.introduce_accounts()
            if compiler:
                supervisor.wait_for(compiler)

    @transaction.atomic
    def introduce_accounts(self) -> None:
        """A password is stored only once it has been printed, so an interrupted start loses none."""
        members = User.objects.members().order_by("id")
        admin = members.filter(is_superuser=True).first() or User.objects.create_superuser(free_name("admin"))
        self.say("")
        for role, user in (("Admin", admin), ("Sample member", members.filter(is_sample=True).first())):
            if user and (user.has_usable_password() or user.last_login):
                self.say(f"{role + ':':15}{user.username}")
            elif user:
                password = "-".join("".join(secrets.choice(LETTERS) for _ in range(4)) for _ in range(4))
                user.set_password(password)
                user.save(update_fields=["password"])
                self.say(f"{role + ':':15}{user.username:10} password: {password}")
        self.say(
            f"Passwords are shown once. To set a new one:\n  {self.command_line('changepassword USERNAME')}"
        )
