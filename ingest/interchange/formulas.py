"""Keep a cell from running as a formula in a spreadsheet, and give its text back on import."""

import re

# Also one that only looks guarded, so that taking the guard off is exact.
_RUNS = re.compile(r"'*(?:[\t\r\n]|[\s\x00-\x1f\u200b\ufeff]*[=+\-@＝＋－＠])")


def guarded(cell: str) -> str:
    return f"'{cell}" if _RUNS.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _RUNS.match(cell) else cell
