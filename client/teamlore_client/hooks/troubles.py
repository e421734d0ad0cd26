"""Telling a person once what is wrong, and leaving a service that is down alone for a while."""

from __future__ import annotations

import time
from pathlib import Path

from teamlore_client import home
from teamlore_client.errors import LoreError, RateLimited, Unauthenticated, Unreachable

REST_SECONDS = 30


class Troubles:
    def __init__(self, folder: Path, mend_key: str) -> None:
        self._path, self._mend_key = folder / "troubles.json", mend_key

    @property
    def is_resting(self) -> bool:
        """Or every prompt would wait two seconds for a service that does not answer."""
        return 0 <= time.time() - home.read(self._path).get("failed_at", 0) < REST_SECONDS

    def note(self, error: LoreError) -> None:
        if isinstance(error, Unauthenticated):
            self._add("key", f"{error} {self._mend_key} Writes wait on this laptop.", outage=True)
        elif isinstance(error, (Unreachable, RateLimited)):
            self._add("service", f"{error} Writes wait on this laptop.", outage=True)
        else:
            self.mention(str(error))

    def mention(self, text: str) -> None:
        self._add(home.digest(text), text, outage=False)

    def note_success(self) -> None:
        """The next outage is news again."""
        if "failed_at" in home.read(self._path):
            with home.locked("troubles"):
                state = home.read(self._path)
                for name in ("failed_at", "key", "service"):
                    state.pop(name, None)
                home.write(self._path, state)

    def news(self) -> str:
        with home.locked("troubles"):
            state = home.read(self._path)
            untold = {name: text for name, text in state.items() if isinstance(text, str)}
            if untold:
                home.write(self._path, {**state, **dict.fromkeys(untold, True)})
        return " ".join(["Teamlore:", *untold.values()]) if untold else ""

    def _add(self, name: str, text: str, *, outage: bool) -> None:
        with home.locked("troubles"):
            failed = {"failed_at": time.time()} if outage else {}
            home.write(self._path, {name: text, **home.read(self._path), **failed})
