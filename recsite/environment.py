"""What the settings need before Django starts: the data folder, the secret key and checks of values."""

import hashlib
import os
import secrets
import sqlite3
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from environs import EnvError, ValidationError

OLDEST_SQLITE = (3, 35)  # For RETURNING. The cache file needs it even on a PostgreSQL site.


def check_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise EnvError(
            f"Recsite needs SQLite {'.'.join(map(str, OLDEST_SQLITE))} or later, and this Python has "
            f"{sqlite3.sqlite_version}. Update the system's SQLite, or use a Python that brings its own, "
            "as uv's and conda's do."
        )


def read_system_proxies() -> None:
    """On macOS, ask for the proxies now: asking in a forked process can crash it.

    Python leaves the system alone once any of the proxy variables is set.
    """
    if sys.platform == "darwin":
        from urllib.request import getproxies

        for scheme, url in ({"no": "localhost,127.0.0.1,::1,.local"} | getproxies()).items():
            os.environ.setdefault(f"{scheme}_proxy", url)


def make_private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def open_data_folder(path: Path) -> Path:
    try:
        folder = make_private_folder(path.expanduser().resolve())
    except OSError as error:
        raise EnvError(f"Cannot make the data folder. Set RECSITE_DATA_DIR to another. {error}") from None
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        raise EnvError(f"This user cannot write to {folder}. Change its owner, or set RECSITE_DATA_DIR.")
    return folder


def kernel_folder(data_folder: Path, sources: Path) -> Path:
    """Give the place for Numba's compiled code, named after all the source that could go into it.

    Numba looks only at the date of a kernel's own file, and misses a change to what the kernel calls.
    """
    digest = hashlib.blake2b(digest_size=8)
    for path in sorted(sources.rglob("*.py")):
        digest.update(path.read_bytes())
    return data_folder / "compiled" / digest.hexdigest()


def read_or_create_secret(path: Path) -> str:
    if not path.exists():
        # Written whole and then linked, so that processes starting together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(64))
            draft.flush()
            os.link(draft.name, path)
    if secret := path.read_text().strip():
        return secret
    raise EnvError(
        f"{path} is empty, as after a copy that was cut short. Copy it again, or delete it to have a new "
        "key made, after which members sign in again."
    )


def url_of(*schemes: str) -> Callable[[str], object]:
    """Accept nothing or a URL. The error doesn't quote the value, which may hold a password."""

    def check(url: str) -> None:
        try:
            parts = urlsplit(url)
            parts.port  # noqa: B018  It raises if a / ? or # in the password has ended the host early.
        except ValueError:
            raise ValidationError(
                "Check its port, and percent-encode any / ? # [ ] in its password."
            ) from None
        if url and not url.startswith(tuple(f"{scheme}://" for scheme in schemes)):
            raise ValidationError(f"Give a URL such as {schemes[0]}://HOST/.")

    return check


def check_time_zone(name: str) -> None:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValidationError("Give a name such as Europe/Lisbon.") from None


def oidc_providers(url: str, client_id: str, secret: str) -> dict[str, object]:
    """Describe the one OpenID Connect provider to django-allauth."""
    options = {"server_url": url, "oauth_pkce_enabled": True}
    app = {"provider_id": "sso", "name": "sso", "client_id": client_id, "secret": secret, "settings": options}
    return {"openid_connect": {"APP": app}}
