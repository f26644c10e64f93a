"""Fetching a release from GroupLens. A download that is cut short goes on from where it ended."""

import hashlib
import re
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

import requests
from dateutil.parser import parse
from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from recsite.core.progress import ProgressLog

TIMEOUT_SECONDS = 60
CHUNK_BYTES, BYTES_A_REPORT = 2**16, 10 * 2**20


class Release(NamedTuple):
    name: str
    made_on: date


NEWEST_STABLE = Release("ml-32m", date(2023, 10, 13))


class DownloadError(ValidationError):
    """GroupLens could not be reached. What has arrived is kept."""

    def __init__(self, url: str, error: requests.RequestException) -> None:
        if isinstance(error, requests.exceptions.SSLError):
            cause = _(
                "its certificate could not be verified. GroupLens’s lapses for a few days in most years"
            )
        elif error.response is not None:
            cause = _("the server answered HTTP %(status_code)s") % {
                "status_code": error.response.status_code
            }
        else:
            cause = _("the connection failed (%(name)s)") % {"name": type(error).__name__}
        super().__init__(
            _(
                "%(url)s could not be downloaded: %(cause)s. Try again later, or get the zip "
                "another way and pass its path, as in: recsite update --release ml-32m.zip"
            )
            % {"url": url, "cause": cause}
        )


def find_newest_release() -> Release:
    """GroupLens makes `ml-latest` afresh every few years, and only its README tells when."""
    url = f"{settings.MOVIELENS_URL}/ml-latest-README.html"
    # Whatever keeps the README away also stops the download, which then says why.
    with suppress(requests.RequestException, ValueError):
        readme = requests.get(url, timeout=TIMEOUT_SECONDS).text
        found = re.search(r"generated on\s+(\w+\s+\d+,\s+\d{4})", readme)
        if found and (made_on := parse(found[1]).date()) > NEWEST_STABLE.made_on:
            return Release("ml-latest", made_on)
    return NEWEST_STABLE


def download_release(name: str, folder: Path, progress: ProgressLog) -> Path:
    """Give the release's zip in `folder`, after fetching what is not there yet."""
    path, url = folder / f"{name}.zip", f"{settings.MOVIELENS_URL}/{name}.zip"
    if not path.exists():
        progress(_("Downloading %(url)s. The README inside gives GroupLens’s terms of use.") % {"url": url})
        try:
            _fetch(url, path, progress)
        except requests.RequestException as error:
            raise DownloadError(url, error) from error
    return path


def _fetch(url: str, path: Path, progress: ProgressLog) -> None:
    with requests.head(url, timeout=TIMEOUT_SECONDS, allow_redirects=True) as head:
        # The part is named after the file's version, so that two editions are never joined.
        version = [head.headers.get(name) for name in ("ETag", "Last-Modified", "Content-Length")]
    part = path.with_suffix(f".{hashlib.sha256(repr(version).encode()).hexdigest()[:12]}.part")
    # The last byte is asked for again, since a range that starts at the very end is an error.
    start = max(0, part.stat().st_size - 1) if head.ok and part.exists() else 0
    headers = {"Accept-Encoding": "identity", **({"Range": f"bytes={start}-"} if start else {})}
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        response.raise_for_status()
        size = start if response.status_code == 206 else 0
        total = size + int(response.headers.get("Content-Length", 0))
        with part.open("ab") as file:
            file.truncate(size)
            for chunk in response.iter_content(CHUNK_BYTES):
                before, size = size, size + file.write(chunk)
                if size // BYTES_A_REPORT > before // BYTES_A_REPORT:
                    progress(
                        _("Downloading %(name)s: %(size)s of %(total)s MB")
                        % {"name": path.name, "size": size // 2**20, "total": total // 2**20 or "?"}
                    )
    part.rename(path)
