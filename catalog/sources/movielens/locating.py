"""Finding a data set's files in a folder, a zip, or a release to download."""

import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from enum import Enum
from pathlib import Path, PurePosixPath

from django.utils.translation import gettext, gettext_lazy

from catalog.sources.tables import file_error
from recsite.core.progress import ProgressLog

RELEASES = ["ml-100k", "ml-1m", "ml-10m", "ml-20m", "ml-25m", "ml-32m", "ml-latest", "ml-latest-small"]
MAX_RATINGS_BYTES, MAX_OTHER_BYTES = 2048 * 2**20, 256 * 2**20  # The 32M release has 836 MB and 69 MB.
EXPECTED = gettext_lazy(
    "Expected a folder or zip that holds movies.csv and ratings.csv, movies.dat and "
    "ratings.dat (1M, 10M), or u.item and u.data (100K)."
)

File = Path | zipfile.Path


class Layout(Enum):
    """The names of the films, ratings, tags and links files."""

    CSV = ("movies.csv", "ratings.csv", "tags.csv", "links.csv")
    DAT = ("movies.dat", "ratings.dat", "tags.dat", "")
    ML_100K = ("u.item", "u.data", "", "")


@dataclass(frozen=True)
class Files:
    name: str
    layout: Layout
    movies: File
    ratings: File
    tags: File | None
    links: File | None


@contextmanager
def open_files(source: str, progress: ProgressLog) -> Iterator[Files]:
    path = Path(source).expanduser().resolve()
    try:
        with ExitStack() as stack:
            if not path.exists():
                if source not in RELEASES:
                    raise file_error(
                        gettext(
                            "There is no file or folder “%(source)s”. To download a data set, "
                            "give one of these names: %(releases)s."
                        )
                        % {"source": source, "releases": ", ".join(RELEASES)}
                    )
                # Only a download needs an HTTP client.
                from catalog.sources.movielens.downloading import download_release

                folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                path = download_release(source, folder, progress)
            if path.is_dir():
                yield _choose([(f, f.stat().st_size) for f in _files_near(path)], path.name)
            elif zipfile.is_zipfile(path):
                archive = stack.enter_context(zipfile.ZipFile(path))
                if any(entry.flag_bits & 1 for entry in archive.infolist()):
                    raise file_error(
                        gettext("%(name)s is locked with a password. Unpack it first.") % {"name": path.name}
                    )
                yield _choose(
                    [(zipfile.Path(archive, e.filename), e.file_size) for e in archive.infolist()], path.stem
                )
            else:
                raise file_error(
                    gettext("%(name)s is not a MovieLens data set. %(expected)s")
                    % {"name": path.name, "expected": EXPECTED}
                )
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
        raise file_error(
            gettext("%(source)s could not be read: %(error)s") % {"source": source, "error": error}
        ) from error


def _files_near(folder: Path) -> list[Path]:
    own = [path for path in folder.iterdir() if path.is_file()]
    if any(path.name.lower() == layout.value[1] for path in own for layout in Layout):
        return own
    return [path for path in folder.glob("*/*") if path.is_file()]


def _choose(files: list[tuple[File, int]], outer_name: str) -> Files:
    folders: dict[str, dict[str, File]] = defaultdict(dict)
    for file, _ in files:
        folders[str(file.parent)][file.name.lower()] = file
    found = [
        (layout, held)
        for held in folders.values()
        for layout in Layout
        if layout.value[0] in held and layout.value[1] in held
    ]
    if not found:
        raise file_error(
            gettext("No MovieLens data set was found in %(outer_name)s. %(expected)s")
            % {"outer_name": outer_name, "expected": EXPECTED}
        )
    layout, held = found[0]
    if held is not found[-1][1]:
        raise file_error(
            gettext("%(outer_name)s holds several data sets. Import them one at a time.")
            % {"outer_name": outer_name}
        )
    movies, ratings, tags, links = layout.value
    sizes = {str(file): size for file, size in files}
    for name in held.keys() & layout.value:
        if sizes[str(held[name])] > (limit := MAX_RATINGS_BYTES if name == ratings else MAX_OTHER_BYTES):
            raise file_error(
                gettext("%(name)s is larger than the limit of %(limit)s MB.")
                % {"name": name, "limit": f"{limit // 2**20:,}"}
            )
    file = held[movies]
    name = (
        (PurePosixPath(file.at).parent.name or outer_name)
        if isinstance(file, zipfile.Path)
        else file.parent.name
    )
    return Files(name, layout, held[movies], held[ratings], held.get(tags), held.get(links))
