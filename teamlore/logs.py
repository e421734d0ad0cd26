"""Log lines never hold stored text, which an exception's message may quote."""

import logging
import traceback
from typing import Any


class PlainFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def formatException(self, exc_info: Any) -> str:
        return trace_without_messages(exc_info[1])


def trace_without_messages(error: BaseException | None) -> str:
    lines: list[str] = []
    while error is not None and len(lines) < 200:
        sqlstate = getattr(error, "sqlstate", None)
        lines += traceback.format_tb(error.__traceback__)
        lines.append(f"{type(error).__name__}{f' (SQLSTATE {sqlstate})' if sqlstate else ''}\n")
        error = error.__cause__
    return "".join(lines).rstrip()
