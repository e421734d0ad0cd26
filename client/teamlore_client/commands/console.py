"""Results go to standard output, and progress to standard error."""

from __future__ import annotations

import json
import sys
import time
from typing import Any, NamedTuple, Sequence

from teamlore_client import records, wording

DONE, FAILED, WAITING, INTERRUPTED = 0, 1, 3, 130
QUIET_SECONDS = 5


class Outcome(NamedTuple):
    data: Any
    """For `--json`."""
    lines: Sequence[str]
    code: int = DONE


def show(outcome: Outcome, as_json: bool) -> None:
    if as_json and outcome.data is not None:
        print(json.dumps(outcome.data, indent=2))
    elif outcome.lines:
        print(wording.printable("\n".join(outcome.lines)))


def say(text: str) -> None:
    print(wording.printable(text), file=sys.stderr, flush=True)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


class Progress:
    """One line that changes on a terminal, and a line now and then in a log."""

    def __init__(self, subject: str) -> None:
        self._subject, self._shown_at = wording.one_line(subject, 50), time.monotonic()

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *exception: object) -> None:
        if sys.stderr.isatty():
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def update(self, state: str) -> None:
        if sys.stderr.isatty():
            print(f"\r\x1b[K{self._subject}: {state}", end="", file=sys.stderr, flush=True)
        elif time.monotonic() - self._shown_at > QUIET_SECONDS:
            self._shown_at = time.monotonic()
            say(f"{self._subject}: {state}")

    def of_job(self, job: records.Job) -> None:
        self.update("queued" if job["status"] == "queued" else f"{job['progress']:.0%}")
