from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

from recsite.accounts import tasks  # noqa: F401  A task runs here only if it is registered.
from recsite.celery import app
from tests.processes import free_port


@pytest.fixture
def tasks_run_here(monkeypatch, django_capture_on_commit_callbacks):
    """Give a block at whose end the tasks queued in it are run."""
    monkeypatch.setitem(app.conf, "task_always_eager", True)
    return lambda: django_capture_on_commit_callbacks(execute=True)


@pytest.fixture
def request_(rf):
    return rf.post("/")


@pytest.fixture
def inbox(settings):
    """The mail that a real SMTP server has received."""
    received = []

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            received.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    server = Controller(Handler(), hostname="127.0.0.1", port=free_port(), server_hostname="localhost")
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT, settings.MAIL_IS_SET_UP = "127.0.0.1", server.port, True
    settings.SITE_URL = "http://testserver"
    server.start()
    yield received
    server.stop()
