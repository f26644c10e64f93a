"""Static files straight from the packages, compressed and cached for good, with no build step."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest
from django.middleware.gzip import GZipMiddleware
from whitenoise.middleware import WhiteNoiseMiddleware


@cache
def _fingerprint(name: str) -> str:
    path = Path(finders.find(name) or "")
    return hashlib.sha256(path.read_bytes()).hexdigest()[:10] if path.is_file() else ""


class FingerprintedStorage(StaticFilesStorage):
    def url(self, name: str | None) -> str:
        fingerprint = "" if settings.DEBUG or not name else _fingerprint(name)
        return super().url(name) + (f"?v={fingerprint}" if fingerprint else "")


class StaticMiddleware(WhiteNoiseMiddleware):
    def serve(self, static_file: Any, request: HttpRequest) -> Any:
        response = super().serve(static_file, request)
        # During an upgrade an old host may be asked for a new file, and its answer must not be kept.
        if request.GET.get("v") == _fingerprint(request.path_info.removeprefix(self.static_prefix)):
            response["Cache-Control"] = "public, max-age=31536000, immutable"
        if response.status_code == 200 and request.method == "GET":
            return GZipMiddleware(self.get_response).process_response(request, response)
        return response
