"""Reading Excel and OpenDocument workbooks, as the CSV text of each sheet.

The library holds a sheet as a full grid, so one cell in a far corner of a small file can ask for more memory
than the machine has, which ends the process. So it runs in a process of its own: this file, as a script.
"""

import csv
import io
import resource
import subprocess
import sys
import zipfile
from contextlib import suppress
from typing import IO

MAX_MEMORY, MAX_TEXT_BYTES, MAX_SECONDS = 180 * 2**20, 32 * 2**20, 20
_NEW_SHEET = "\f"
_DAMAGED = 3  # The script's exit status


class WorkbookError(Exception):
    def __init__(self, *, too_large: bool) -> None:
        self.too_large = too_large


def is_workbook(data: bytes) -> bool:
    if data.startswith(b"PK\3\4"):
        with suppress(zipfile.BadZipFile, NotImplementedError, ValueError):
            names = zipfile.ZipFile(io.BytesIO(data)).namelist()
            return not {"[Content_Types].xml", "mimetype", "Index/Document.iwa"}.isdisjoint(names)
    return data.startswith(b"\xd0\xcf\x11\xe0")


def read_workbook(data: bytes) -> dict[str, bytes]:
    """Give each visible sheet that holds anything as UTF-8 CSV, by its name. A line is a row of the sheet."""
    try:
        # -P, or the modules beside this one would hide the library's own imports.
        done = subprocess.run(
            [sys.executable, "-P", __file__],
            input=data,
            capture_output=True,
            timeout=MAX_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise WorkbookError(too_large=True) from None
    if done.returncode:
        raise WorkbookError(too_large=done.returncode != _DAMAGED)
    sheets = (sheet.partition(b"\n") for sheet in done.stdout.split(_NEW_SHEET.encode())[1:])
    return {name.decode(): text for name, _, text in sheets}


def _as_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # As a spreadsheet shows it: "1917", not "1917.0".
    return " ".join(str(value).split())


def _convert(source: IO[bytes], target: IO[bytes]) -> None:
    from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

    workbook = CalamineWorkbook.from_filelike(io.BytesIO(source.read()))
    output, written = io.TextIOWrapper(target, "utf-8", newline=""), 0
    writer = csv.writer(output, lineterminator="\n")
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
            continue
        if (sheet := workbook.get_sheet_by_name(about.name)).start is None:
            continue
        output.write(f"{_NEW_SHEET}{_as_text(about.name)}\n")
        for row in sheet.iter_rows(preserve_errors=True):
            cells = (cell.value if isinstance(cell, CellError) else cell for cell in row)
            written += writer.writerow(map(_as_text, cells))
            if written > MAX_TEXT_BYTES:
                raise MemoryError
    output.flush()


if __name__ == "__main__":
    with suppress(ValueError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        _convert(sys.stdin.buffer, sys.stdout.buffer)
    except MemoryError:
        raise
    except Exception:
        sys.exit(_DAMAGED)
