"""Recognising a damaged SQLite database, and the files that must be moved with it."""

from pathlib import Path


def is_damage(error: BaseException | None) -> bool:
    return getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB")


def database_files(path: Path | str) -> list[Path]:
    return [Path(f"{path}{suffix}") for suffix in ("", "-wal", "-shm")]
