"""What the hooks of one session remember between them. It holds ids and paths, and no text."""

from __future__ import annotations

import time
from contextlib import contextmanager, suppress
from typing import Iterator

from teamlore_client import home

KEPT_SECONDS = 14 * 24 * 3600


class Session:
    def __init__(self) -> None:
        self.project: list[str] = []
        """The folder, and the namespace and root that were found for it."""
        self.is_briefed = self.was_asked = False
        self.shown: list[str] = []
        self.files: list[str] = []
        self.calls = self.edits = self.calls_this_turn = 0

    def forget_what_was_shown(self) -> None:
        self.is_briefed, self.shown, self.files = False, [], []


@contextmanager
def opened(*names: str) -> Iterator[Session]:
    """Hooks run side by side, so it is held for a moment and never during a request."""
    path, session = home.folder("sessions") / home.digest(*names), Session()
    with home.locked("sessions"):
        vars(session).update(home.read(path))
        yield session
        home.write(path, vars(session))


def prune() -> None:
    for path in home.folder("sessions").iterdir():
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - KEPT_SECONDS:
                path.unlink()
