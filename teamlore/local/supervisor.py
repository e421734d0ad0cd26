"""Run child processes, restart those that die, and leave none behind."""

import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from teamlore.local.errors import StackError

POLL_SECONDS = 0.05
STOP_SECONDS = 25
START_SECONDS = 120
LONGEST_PAUSE_SECONDS = 10

# Each child starts with a watcher in its process group that waits on a pipe from us. However we
# end, even by SIGKILL, the pipe closes and the watcher ends the group. This works on any Unix.
_WATCHED = 'exec 3<&0 </dev/null; ( (read _ <&3; kill -s "$0" 0) & ); exec "$@" 3<&-'


@dataclass
class Child:
    name: str
    command: Sequence[str | Path]
    environment: Mapping[str, str]
    log: Path | None = None
    """Without one, the output goes to our own."""
    stop_signal: signal.Signals = signal.SIGTERM
    kill_signal: str = "KILL"
    options: dict[str, Any] = field(default_factory=dict)
    process: subprocess.Popen[bytes] | None = None

    def start(self, keep_open: Sequence[int] = ()) -> None:
        with ExitStack() as files:
            output = files.enter_context(self.log.open("ab")) if self.log else None
            self.process = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHED, self.kill_signal, *self.command],
                env=self.environment,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                cwd="/",
                pass_fds=keep_open,
                start_new_session=True,  # Ctrl-C reaches us alone, and we stop them in order.
                **self.options,
            )

    @property
    def has_ended(self) -> bool:
        return self.process is None or self.process.poll() is not None

    def stop(self) -> None:
        if self.process is None or self.process.stdin is None:
            return
        self.process.send_signal(self.stop_signal)
        try:
            self.process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            print(f"{self.name} did not stop in time, and was killed.", file=sys.stderr)
        self.process.stdin.close()
        self.process.wait()
        self.process = None


class Supervisor:
    """A context manager that stops its children, last first, when it is left."""

    def __init__(self, keep_open: Sequence[int] = ()) -> None:
        self.children: list[Child] = []
        self._keep_open = keep_open
        self._started_at: dict[str, float] = {}
        self._pauses: dict[str, float] = {}

    def __enter__(self) -> "Supervisor":
        return self

    def __exit__(self, *_: object) -> None:
        for child in reversed(self.children):
            child.stop()

    def start(self, child: Child, ready: Callable[[], bool] = lambda: True) -> None:
        self.children.append(child)
        self._launch(child)
        deadline = time.monotonic() + START_SECONDS
        while not ready():
            if child.has_ended or time.monotonic() > deadline:
                raise StackError(f"{child.name} did not start; see {child.log or 'above'}.")
            time.sleep(POLL_SECONDS)

    def watch(self) -> None:
        """Until an exception, such as that of Ctrl-C."""
        while True:
            time.sleep(POLL_SECONDS * 4)
            for child in self.children:
                if child.has_ended:
                    self._restart(child)

    def _restart(self, child: Child) -> None:
        """At once the first time, and with growing pauses if it keeps dying."""
        lived = time.monotonic() - self._started_at[child.name]
        pause = self._pauses.get(child.name, 0)
        if lived < pause:
            return
        keeps_dying = lived < 2 * LONGEST_PAUSE_SECONDS
        self._pauses[child.name] = min(pause * 2 + 0.5, LONGEST_PAUSE_SECONDS) * keeps_dying
        print(f"{child.name} stopped unexpectedly; restarting it.", file=sys.stderr)
        child.stop()
        self._launch(child)

    def _launch(self, child: Child) -> None:
        self._started_at[child.name] = time.monotonic()
        child.start(self._keep_open)
