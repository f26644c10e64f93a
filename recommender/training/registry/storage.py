"""A version's files: the original in Django's default storage, and a copy on each host to map into memory.

`UnreadableModel` means that the original is damaged or in another format. Any other error, such as a
full disk or a storage that is down, says nothing against the version.
"""

from __future__ import annotations

import fcntl
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from recommender.engine.model import Model
from recommender.engine.model_files import FORMAT_VERSION, UnreadableModel, load_model, save_model
from recommender.models import ModelVersion

MODELS, SHARED_INPUTS = "models", "training"
_LOCK = "lock"


def store_model(model: Model, version: ModelVersion) -> None:
    """Write the files, and describe them on the version, which the caller saves afterwards."""
    with _copies() as copies, _draft(copies) as draft:
        save_model(model, draft)
        paths = sorted(draft.iterdir())
        for path in paths:
            with path.open("rb") as file:
                default_storage.save(f"{MODELS}/{version.key}/{path.name}", File(file))
        version.files = [path.name for path in paths]
        version.size = sum(path.stat().st_size for path in paths)
        version.format = FORMAT_VERSION


def open_version(version: ModelVersion) -> Model:
    """Load this host's copy, fetching it first if it is missing or damaged."""
    folder = copy_folder(version.key)
    with suppress(UnreadableModel):
        return load_model(folder)
    with _copies() as copies:
        with suppress(UnreadableModel):  # Another process may have fetched it while this one waited.
            return load_model(folder)
        _drop_copies(keep=[key for key in _live_key() if key != version.key])
        with _draft(copies) as draft:
            _fetch(version, draft)
            model = load_model(draft)
            draft.rename(folder)
        return model


def verify_version(version: ModelVersion) -> None:
    """Check the original, whatever copy this host has."""
    with _copies() as copies, _draft(copies) as draft:
        _fetch(version, draft)
        load_model(draft)


def copy_folder(key: str) -> Path:
    return _copies_folder() / key


def drop_old_copies() -> None:
    with _copies():
        _drop_copies(keep=_live_key())


def delete_stray_files() -> None:
    """Delete files that belong to no version. Only the holder of the training lease may call this."""
    delete_folder(SHARED_INPUTS)
    for key in set(list_folder(MODELS)[0]) - set(ModelVersion.objects.values_list("key", flat=True)):
        delete_folder(f"{MODELS}/{key}")


def list_folder(name: str) -> tuple[list[str], list[str]]:
    try:
        return default_storage.listdir(name)
    except FileNotFoundError:
        return [], []


def delete_folder(name: str) -> None:
    for file in list_folder(name)[1]:
        default_storage.delete(f"{name}/{file}")
    default_storage.delete(name)


def _fetch(version: ModelVersion, folder: Path) -> None:
    if version.format != FORMAT_VERSION:
        raise UnreadableModel(
            _("It has format %(format)s, and this release reads %(format_version)s.")
            % {"format": version.format, "format_version": FORMAT_VERSION}
        )
    for name in version.files:
        try:
            original = default_storage.open(f"{MODELS}/{version.key}/{name}")
        except FileNotFoundError as error:
            raise UnreadableModel(_("Its file %(name)s is missing.") % {"name": name}) from error
        with original, (folder / name).open("wb") as copy:
            shutil.copyfileobj(original, copy, 1 << 20)


def _live_key() -> Iterable[str]:
    return ModelVersion.objects.filter(is_live=True).values_list("key", flat=True)


def _drop_copies(keep: Iterable[str]) -> None:
    """A process that has mapped a copy can go on reading it after it is deleted."""
    kept = {_LOCK, *keep}
    for folder in _copies_folder().iterdir():
        if folder.name not in kept:
            shutil.rmtree(folder)


def _copies_folder() -> Path:
    return settings.DATA_DIR / "model-copies"


@contextmanager
def _copies() -> Iterator[Path]:
    """Be the only process on this host that changes the copies. The lock ends if the process dies."""
    folder = _copies_folder()
    folder.mkdir(exist_ok=True)
    with (folder / _LOCK).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield folder


@contextmanager
def _draft(copies: Path) -> Iterator[Path]:
    draft = copies / "draft"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)
