"""Write a model to a folder and read it back, without pickle.

A model is a tree of dataclasses. Its arrays go to .npy files named for their place in the tree, and all
else to manifest.json, with each file's checksum. Classes come from the annotations, never from the files.
"""

from __future__ import annotations

import json
import zlib
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np
import scipy.sparse as sp

from recommender.engine.model import Model

FORMAT_VERSION = 9
MANIFEST = "manifest.json"
_SPARSE_TYPES = (sp.csr_matrix, sp.csr_array, sp.csc_matrix, sp.csc_array)
_SPARSE_PARTS = ("data", "indices", "indptr")


class UnreadableModel(Exception):
    """The folder is missing, damaged, or in a format that this release cannot read."""


def save_model(model: Model, folder: Path) -> None:
    """Write plain files into the folder, the manifest last."""
    folder.mkdir(parents=True, exist_ok=True)
    checksums: dict[str, int] = {}

    def write(name: str, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            path = folder / f"{name}.npy"
            np.save(path, value, allow_pickle=False)
            checksums[path.name] = _file_checksum(path)
            return None
        if isinstance(value, _SPARSE_TYPES):
            for part in _SPARSE_PARTS:
                write(f"{name}.{part}", getattr(value, part))
            return [int(size) for size in value.shape]
        if is_dataclass(value):
            return {f.name: write(f"{name}.{f.name}", getattr(value, f.name)) for f in fields(value)}
        return value

    body = {"model": write("model", model), "checksums": checksums}
    manifest = {"format_version": FORMAT_VERSION, "checksum": _json_checksum(body), "body": body}
    (folder / MANIFEST).write_text(json.dumps(manifest), encoding="utf-8")


def load_model(folder: Path) -> Model:
    """Check every file, then map the arrays into memory, so that processes share one copy."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format_version"] != FORMAT_VERSION:
            raise ValueError(f"it has format {manifest['format_version']}, not {FORMAT_VERSION}")
        body = manifest["body"]
        if _json_checksum(body) != manifest["checksum"]:
            raise ValueError(f"{MANIFEST} is damaged")
        return _read(folder, body["checksums"], "model", Model, body["model"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UnreadableModel(f"The model in {folder} cannot be read: {error}") from error


def _read(folder: Path, checksums: dict[str, int], name: str, kind: Any, stored: Any) -> Any:
    if kind is np.ndarray:
        path = folder / f"{name}.npy"
        if _file_checksum(path) != checksums[path.name]:
            raise ValueError(f"{path.name} is damaged")
        # A plain view of the map: the memmap subclass slows every small operation on it.
        return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
    if kind in _SPARSE_TYPES:
        parts = (_read(folder, checksums, f"{name}.{part}", np.ndarray, None) for part in _SPARSE_PARTS)
        return kind(tuple(parts), shape=tuple(stored))
    if isinstance(kind, type) and is_dataclass(kind):
        kinds = get_type_hints(kind)
        names = [field.name for field in fields(kind)]
        return kind(**{n: _read(folder, checksums, f"{name}.{n}", kinds[n], stored[n]) for n in names})
    return stored


def _file_checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _json_checksum(body: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(body).encode())
