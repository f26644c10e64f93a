"""What the settings need before Django starts: the data folder, the secret key and checks of values."""

import os
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from environs import EnvError, ValidationError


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


def read_or_create_secret(path: Path) -> str:
    if not path.exists():
        # Written whole and then linked, so that processes starting together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(64))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text().strip()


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
