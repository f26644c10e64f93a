import asyncio
import socket
import threading

import pytest
import requests

from recsite.ops.server import gateway
from recsite.ops.server.gateway import Gateway
from recsite.ops.server.start_page import StartStep, finish, report, showing_progress
from tests.processes import wait_for


class Site:
    """Echoes each body. Every POST waits to be let go, and GET /big answers a megabyte."""

    def __init__(self):
        self.seen, self.may_answer = [], threading.Event()

    def __call__(self, environ, start_response):
        self.seen.append(environ)
        if environ["REQUEST_METHOD"] == "POST":
            assert self.may_answer.wait(20)
        start_response("200 OK", [("Set-Cookie", " a=b")])
        yield b"x" * 2**20 if environ["PATH_INFO"] == "/big" else environ["wsgi.input"].read()


async def ask(app, line, pieces=(), headers=(), stall=False):
    method, path = line.split()
    scope = {"method": method, "path": path, "raw_path": path.encode(), "query_string": b""}
    scope |= {"http_version": "1.1", "server": ("localhost", 80), "client": ("10.0.0.1", 1)}
    scope["headers"] = [*headers, *([(b"transfer-encoding", b"chunked")] if pieces else [])]
    left, sent = list(pieces), []

    async def receive():
        if not left:
            await asyncio.Event().wait()
        return {"type": "http.request", "body": left.pop(0), "more_body": bool(left) or stall}

    async def send(message):
        sent.append(message)

    await app(scope, receive, send)
    return sent[0]["status"], b"".join(message["body"] for message in sent[1:])


@pytest.fixture
def site():
    site = Site()
    yield site
    site.may_answer.set()


def test_thirty_sign_ins_leave_threads_for_other_pages(site):
    async def scene(app):
        burst = asyncio.gather(*(ask(app, "POST /accounts/login/") for _ in range(30)))
        await asyncio.sleep(0.05)
        light = [await ask(app, f"GET {path}") for path in ("/healthz", "/accounts/login/", "/")]
        assert (light, len(site.seen)) == ([(200, b"")] * 3, 3 + gateway.THREADS_A_ROUTE)
        site.may_answer.set()
        assert await burst == [(200, b"")] * 30

    asyncio.run(scene(Gateway(site)))


def test_health_is_answered_when_every_thread_is_busy(site):
    async def scene(app):
        paths = ["/", "/accounts/", "/accounts/login/", "/accounts/signup/", "/accounts/email/"] * 2
        busy = asyncio.gather(*(ask(app, f"POST {path}") for path in paths))
        await asyncio.sleep(0.05)
        assert await asyncio.wait_for(ask(app, "GET /healthz"), 10) == (200, b"")
        site.may_answer.set()
        await busy

    asyncio.run(scene(Gateway(site)))


def test_long_bodies_pass_whole_in_both_directions(site):
    pieces = [bytes([number]) * 200_000 for number in range(4)]

    assert asyncio.run(ask(Gateway(site), "PUT /", pieces)) == (200, b"".join(pieces))
    assert site.seen[0]["CONTENT_LENGTH"] == "800000"
    assert asyncio.run(ask(Gateway(site), "GET /big")) == (200, b"x" * 2**20)


def test_a_stalled_upload_never_gets_a_thread(site, monkeypatch):
    monkeypatch.setattr(gateway, "STALL_SECONDS", 0.01)
    app = Gateway(site)

    assert asyncio.run(ask(app, "PUT /", [b"half"], stall=True))[0] == 408
    assert (site.seen, app.waiting_bytes) == ([], 0)


def test_waiting_uploads_cannot_fill_the_disk(site):
    app = Gateway(site)
    app.waiting_bytes = gateway.MAX_WAITING_BYTES

    assert asyncio.run(ask(app, "PUT /", [b"x" * 2**20]))[0] == 503
    assert asyncio.run(ask(app, "PUT /", [b"a form"])) == (200, b"a form")


def test_a_client_cannot_pose_as_the_proxy(site):
    headers = [(b"x_forwarded_for", b"1.2.3.4"), (b"x-forwarded-proto", b"https")]
    asyncio.run(ask(Gateway(site), "GET /", headers=headers))

    assert "HTTP_X_FORWARDED_FOR" not in site.seen[0]
    assert site.seen[0]["wsgi.url_scheme"] == "http"


def test_a_slow_start_shows_its_steps_and_then_leaves_the_socket():
    with socket.create_server(("127.0.0.1", 0)) as listener, showing_progress(listener) as is_starting:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        report(StartStep.DATABASE)
        report(StartStep.SAMPLE)

        wait_for(lambda: 'step">Loading films' in requests.get(f"{url}/browse/", timeout=10).text, 10)
        assert requests.get(f"{url}/healthz").status_code == 503
        api = requests.get(f"{url}/api/v1/movies/")
        assert (api.status_code, api.headers["Retry-After"]) == (503, "2")
        assert "starting" in api.json()["error"]["message"]
        finish()
        wait_for(lambda: not is_starting(), 10)
