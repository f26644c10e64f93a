"""Time `retrain` on a large site beside a small one, and a refresh beside `implicit`'s ALS.

    python -m benchmarks.training SMALL_FOLDER LARGE_FOLDER

Folders are those of stopped SQLite installations with ratings and no model yet. Both end up trained. Each
command is timed as a whole process, database reads included; ALS is timed on a matrix already in memory.
The first model learns its blend. The refresh after it, of changed ratings, keeps that blend.
"""

from __future__ import annotations

import argparse
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from implicit.als import AlternatingLeastSquares
from scipy import sparse
from threadpoolctl import threadpool_limits

MANAGE = [sys.executable, str(Path(__file__).parent.parent / "manage.py")]


def time_retrain(folder: Path, kind: str) -> float:
    started = time.perf_counter()
    environment = os.environ | {"RECSITE_DATA_DIR": str(folder), "DATABASE_URL": ""}
    process = subprocess.Popen([*MANAGE, "retrain", kind], env=environment, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        sys.exit(f"retrain {kind} failed in {folder}")
    print(f"retrain {kind}, {folder.name}: {seconds:.0f} s, {usage.ru_maxrss / 2**20:.1f} GB", flush=True)
    return seconds


def time_als(folder: Path) -> float:
    with closing(sqlite3.connect(folder / "recsite.sqlite3")) as database:
        pairs = np.fromiter(database.execute("SELECT user_id, movie_id FROM catalog_rating"), "i4,i4")
    ratings = sparse.csr_matrix((np.ones(len(pairs), np.float32), (pairs["f0"], pairs["f1"])))
    with threadpool_limits(1, "blas"):  # As implicit asks. It uses every core itself.
        started = time.perf_counter()
        AlternatingLeastSquares(factors=128, iterations=15).fit(ratings, show_progress=False)
    seconds = time.perf_counter() - started
    print(f"ALS, {len(pairs):,} ratings: {seconds:.0f} s", flush=True)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("small", type=Path)
    parser.add_argument("large", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(options.large, Path(scratch, options.large.name))
        first = time_retrain(copy, "--refresh")
        with closing(sqlite3.connect(copy / "recsite.sqlite3")) as database, database:
            database.execute("UPDATE catalog_rating SET rated_at = rated_at + 1 WHERE id % 1000 = 0")
        later, als = time_retrain(copy, "--refresh"), time_als(copy)
    print(f"first model / ALS: {first / als:.2f}; refresh / ALS: {later / als:.2f}", flush=True)
    small, large = (time_retrain(folder, "--tune") for folder in (options.small, options.large))
    print(f"tuning, large / small: {large / small:.2f}")


if __name__ == "__main__":
    main()
