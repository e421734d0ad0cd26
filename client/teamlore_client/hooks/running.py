"""A hook's process. Whatever goes wrong, it ends in time and with success."""

from __future__ import annotations

import json
import os
import sys
import threading
from contextlib import suppress

from teamlore_client import home, spool
from teamlore_client.editors import EDITORS
from teamlore_client.editors.editor import Editor, Event, Json, Reply
from teamlore_client.errors import LoreError, Unreachable
from teamlore_client.hooks import errands
from teamlore_client.hooks.loop import SECONDS, Loop
from teamlore_client.hooks.troubles import Troubles


class Hook:
    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self.payload: Json = None
        self.event: Event | None = None
        self.loop: Loop | None = None
        self.troubles = Troubles(home.folder(), "")

    def work(self) -> None:
        try:
            self.payload = json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace"))
            self.event = self.editor.read(self.payload)
            if self.event:
                (home.folder("connected") / f"{self.editor.id}.ran").touch()  # For `lore doctor`.
                account = errands.hook_account()
                # Were this process to end in the middle of a renewal, the sign-in would be lost.
                account.renew = lambda: errands.start("renew").wait()
                self.troubles = errands.troubles_of(account)
                self.loop = Loop(self.editor, self.event, account, self.troubles)
                self.loop.run()
        except LoreError as error:
            self.troubles.note(error)
        except Exception as error:
            self.troubles.mention(f"A hook failed: {error!r}.")

    def give_up(self) -> None:
        if self.loop and self.loop.is_waiting:
            account = self.loop.account
            self.troubles.note(Unreachable(f"{account.url} gave no answer in two seconds."))
            if spool.waiting(account):
                errands.start("send")

    def output(self) -> Json:
        if self.event is None:
            return {}
        reply = self.loop.reply if self.loop else Reply()
        if self.event.moment in self.editor.shows:
            reply = reply._replace(notice=self.troubles.news())
        return self.editor.write(self.payload, reply)


def main(editor: str) -> None:
    threading.excepthook = lambda _: None  # With no room on the disk, not even a trouble is noted.
    with suppress(Exception):
        hook = Hook(EDITORS[editor])
        # A socket's time-out covers neither a name look-up nor an answer that trickles in.
        worker = threading.Thread(target=hook.work, daemon=True)
        worker.start()
        worker.join(SECONDS)
        if worker.is_alive():
            hook.give_up()
        if output := hook.output():
            print(json.dumps(output), flush=True)
    os._exit(0)
