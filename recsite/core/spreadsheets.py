"""Writing CSV that a spreadsheet can open safely."""

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text(value: str) -> str:
    """Keep a spreadsheet from running a title or name as a formula."""
    return f"'{value}" if value.startswith(_FORMULA_STARTS) else value


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell
