"""Where a backup or restore does its work. It holds everyone's data, so an abandoned one is cleared."""

import fcntl
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings

PREFIX, LOCK = ".backup-", "lock"


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Work beside the destination, since /tmp is often small. A link in the data folder remembers where."""
    clear_abandoned(parent)
    folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent)).resolve()
    link = settings.DATA_DIR / f"{folder.name}.link"
    try:
        with (folder / LOCK).open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            with suppress(OSError):  # Not every file system has links.
                link.symlink_to(folder)
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        link.unlink(missing_ok=True)


def clear_abandoned(parent: Path) -> None:
    for entry in parent.glob(f"{PREFIX}*"):
        folder = entry.resolve()
        with suppress(OSError):  # Still in use, another user's, or on a disk that isn't mounted now.
            if folder.name.startswith(PREFIX) and any(folder.iterdir()):
                with (folder / LOCK).open("a") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)
                (settings.DATA_DIR / f"{folder.name}.link").unlink(missing_ok=True)
