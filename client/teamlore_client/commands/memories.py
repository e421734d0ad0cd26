from __future__ import annotations

import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

from teamlore_client import accounts, projects, spool, wording
from teamlore_client.api import new_idempotency_key
from teamlore_client.commands import console
from teamlore_client.commands.console import Outcome
from teamlore_client.errors import LoreError, RateLimited, Unreachable

SHOWN_CHARS = 1200


def recall(options: Namespace) -> Outcome:
    """Search the team's memory."""
    account = accounts.current()
    project = projects.find(Path.cwd(), options.namespace or account.namespace)
    wanted = given(options, "limit", "min_score", "paths")
    if options.namespace:
        wanted["namespaces"] = [options.namespace]
    # Outside a project there is nothing to narrow the search to.
    is_narrowed = not options.namespace and project.namespace != projects.PRIVATE
    client = account.client(project.namespace if is_narrowed else None)
    answer = client.recall(" ".join(options.query), **wanted)
    lines = [f"{one['score']:.2f} {wording.item(one, SHOWN_CHARS)}" for one in answer["results"]]
    return Outcome(answer, lines or [answer["message"] or ""])


def remember(options: Namespace) -> Outcome:
    """Save one lasting lesson."""
    account, key = accounts.current(), new_idempotency_key()
    namespace = projects.find(Path.cwd(), options.namespace or account.namespace).namespace
    text = _read() if options.text == ["-"] else " ".join(options.text)
    labels = given(options, "kind", "entity", "tags", "cues", "paths")
    body = {"text": text, "namespace": namespace, **labels}
    try:
        client = account.client(
            namespace, retries=1
        )  # As the spool sends it, for the key to match.
        memory = client.request("POST", "/memories", body, idempotency_key=key)
    except (Unreachable, RateLimited) as error:
        spool.add(account, namespace, "/memories", body, key)
        said = f"{error} This waits on the laptop, and goes with the next session or command."
        return Outcome({"waiting": True, "reason": str(error)}, [said], console.WAITING)
    with suppress(LoreError):
        for reason in spool.send(account):
            console.say(f"An earlier write was refused: {reason}")
    verb = "Saved" if memory["outcome"] == "created" else "Already known:"
    lines = [
        f"{verb} {memory['kind']} {memory['id']} in {memory['namespace']} ({memory['status']})."
    ]
    lines += [f"A secret was removed: {one['kind']}." for one in memory["redactions"]]
    for other in memory["conflicts"]:
        lines.append(f"It may contradict {other['id']}: {wording.one_line(other['text'], 200)}")
    return Outcome(memory, lines)


def given(options: Namespace, *names: str) -> dict[str, Any]:
    return {name: vars(options)[name] for name in names if vars(options)[name] is not None}


def _read() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise LoreError("The text is not UTF-8. `lore import` reads other encodings.") from None
