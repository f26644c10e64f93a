"""A form sent twice acts once, and gets the first answer twice.

Django masks the CSRF token afresh for each page that it draws, so a form's fields tell a double click or a
reload from the same words typed into a new page. No form or view has to take part.
"""

import base64
import hmac
import pickle
import time
from collections.abc import Callable, Mapping
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.shortcuts import render
from django.utils.crypto import salted_hmac

# How long the same press counts as a repeat. An answer in place leaves the button there to be meant again.
IN_PLACE_SECONDS, FORM_SECONDS = 3, 60
RELOAD_SECONDS = 14 * 86400  # A page that answers a POST sends it again whenever it is reloaded.
WORK_SECONDS = 120  # After this long, the process that took the first press is taken for dead.
WAIT_SECONDS, POLL_SECONDS = 20, 0.05
_UNANSWERED = b""


def answer_repeats(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable:
    """Stand outside sessions and CSRF: a repeat needs the cookies that the first press set."""

    def respond(request: HttpRequest) -> HttpResponse:
        if not _is_press(request):
            return get_response(request)
        press, deadline = _Press(request), time.monotonic() + WAIT_SECONDS
        while not cache.add(press.key, _UNANSWERED, WORK_SECONDS):
            if sealed := cache.get(press.key):
                return press.recall(sealed) or get_response(request)
            if time.monotonic() > deadline:
                return render(request, "409.html", status=409)
            time.sleep(POLL_SECONDS)
        response = get_response(request)
        if response.status_code >= 400 or response.streaming:
            cache.delete(press.key)
        else:
            press.remember(response)
        return response

    return respond


def _is_press(request: HttpRequest) -> bool:
    return (
        request.method == "POST"
        and not request.path_info.startswith("/api/")
        and settings.CSRF_COOKIE_NAME in request.COOKIES
        and len(request.POST.get("csrfmiddlewaretoken", "")) == CSRF_TOKEN_LENGTH
    )


class _Press:
    def __init__(self, request: HttpRequest) -> None:
        self.request, self.is_in_place = request, "HX-Request" in request.headers
        sent = (request.get_full_path(), self.is_in_place, sorted(request.POST.lists()))
        digest = salted_hmac("press", ascii(sent), algorithm="sha256")
        for _, files in sorted(request.FILES.lists()):
            for file in files:
                for chunk in file.chunks():
                    digest.update(chunk)
                file.seek(0)
        self.secret = digest.digest()
        self.key = f"press:{hmac.digest(self.secret, b'name', 'sha256').hex()}"

    def remember(self, response: HttpResponse) -> None:
        after = self.request.COOKIES | {name: cookie.value for name, cookie in response.cookies.items()}
        browsers = [_browser(self.request.COOKIES), _browser(after)]
        answer = (browsers, response.status_code, dict(response.headers), response.cookies, response.content)
        seconds, place = IN_PLACE_SECONDS if self.is_in_place else FORM_SECONDS, ""
        if response.status_code == 200 and not self.is_in_place and self.request.user.is_authenticated:
            seconds, place = RELOAD_SECONDS, self.request.path
        cache.set(self.key, self._cipher().encrypt(pickle.dumps(answer)), seconds)
        # Save, Undo and Save again are three presses: only a browser's latest can be repeated.
        latest = f"latest-press:{salted_hmac('browser', ascii((browsers[1], place))).hexdigest()}"
        if (earlier := cache.get(latest)) not in (None, self.key):
            cache.delete(earlier)
        cache.set(latest, self.key, seconds)

    def recall(self, sealed: bytes) -> HttpResponse | None:
        """Give the first answer, unless the browser has since signed out or become someone else's."""
        browsers, status, headers, cookies, content = pickle.loads(self._cipher().decrypt(sealed))
        if _browser(self.request.COOKIES) not in browsers:
            return None
        response = HttpResponse(content, status=status, headers=headers)
        response.cookies = cookies
        return response

    def _cipher(self) -> Any:
        """An answer may hold a session, token or invitation, so only the same press can read it."""
        from cryptography.fernet import Fernet

        return Fernet(base64.urlsafe_b64encode(self.secret))


def _browser(cookies: Mapping[str, str]) -> tuple[str, str]:
    return cookies.get(settings.CSRF_COOKIE_NAME, ""), cookies.get(settings.SESSION_COOKIE_NAME, "")
