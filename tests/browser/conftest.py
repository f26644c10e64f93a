"""Chromium on the live server. A test fails on any console error, CSP breach or request to another host."""

import shutil

import pytest
from django.conf import settings
from django.db import connections
from django.test import Client
from playwright.sync_api import expect, sync_playwright

OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"]
# Otherwise each new profile starts three processes that no test uses. The option replaces Playwright's own
# list, so it ends with those of that list that bear on pages.
LEAN = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,"
    "DestroyProfileOnBrowserClose,HttpsUpgrades,MediaRouter,OptimizationHints,PaintHolding,Translate",
]
PATIENCE_MS = 30_000


@pytest.fixture(scope="package")
def browser():
    # Playwright keeps an event loop running in this thread, so it must stop before other tests run.
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("Chromium is not on PATH.")
    expect.set_options(timeout=PATIENCE_MS)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=path, args=[*OFFLINE, *LEAN])
        connections.close_all()


@pytest.fixture
def problems():
    """What has gone wrong in the browser so far. A test that expects an entry removes it."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def open_page(browser, live_server, problems):
    """Open a page in a browser profile of its own, signed in as `user` if one is given."""
    contexts = []

    def watch_console(message):
        # A form's errors and the error pages rightly come with a 4xx status.
        is_refused_page = "status of 4" in message.text and message.location["url"] == message.page.url
        if message.type == "error" and not is_refused_page:
            problems.append(f"{message.text} at {message.location['url']}")

    def watch_request(request):
        if not request.url.startswith(f"{live_server.url}/"):
            problems.append(f"Request to another host: {request.url}")

    def open_page(user=None, service_workers="block", **options):
        context = browser.new_context(base_url=live_server.url, service_workers=service_workers, **options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", watch_console)
        context.on("weberror", lambda error: problems.append(str(error.error)))
        context.on("request", watch_request)
        if user:
            client = Client()
            client.force_login(user)
            name = settings.SESSION_COOKIE_NAME
            context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_server.url}])
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def page(open_page):
    return open_page()


@pytest.fixture
def member_page(open_page, member):
    return open_page(member)
