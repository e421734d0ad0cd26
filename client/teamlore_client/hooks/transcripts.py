"""Only what the person and the agent said, from an editor's transcript."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, Iterator

from teamlore_client import records, wording

MAX_CHARS = 1_900_000
MAX_MESSAGES = 20_000

_ROLES = {"user": "user", "assistant": "assistant", "gemini": "assistant", "model": "assistant"}
# Other records hold messages too, such as Claude Code's copies of its requests.
_TURNS = (None, "response_item", *_ROLES)
_SPOKEN = ("text", "input_text", "output_text")
# Editors put files, command output and our own memories into the person's turn.
_TAGGED = re.compile(r"(?s)<([A-Za-z]+(?:[-_ ][a-z]+)+|INSTRUCTIONS)(?: [^<>]*)?>.*?(?:</\1>|\Z)")
_ATTACHED = re.compile(r"(?s)--- Content from referenced files ---.*")
_NOT_THEIRS = re.compile(r"\s*(?:# AGENTS\.md instructions|Stop hook feedback|Teamlore asks|<\w+>)")


def messages(path: Path) -> list[records.Message]:
    """From its start, so that the service knows a longer one for the same conversation."""
    found: dict[object, records.Message] = {}
    for number, record in enumerate(_records(path)):
        if message := _message(record):
            found[record.get("id") or number] = message  # Gemini CLI writes one again as it grows.
    kept, room = [], MAX_CHARS
    for message in list(found.values())[:MAX_MESSAGES]:
        if (room := room - len(message["content"]) - 20) < 0:
            break
        kept.append(message)
    return kept


def last_summary(path: Path) -> str:
    """Codex leaves its summary only here, and not at all when its server did the compacting."""
    compactions = [one for one in _records(path, b'"compacted"') if one.get("type") == "compacted"]
    return compactions[-1]["payload"].get("message") or "" if compactions else ""


def _records(path: Path, holding: bytes = b"") -> Iterator[Any]:
    with path.open("rb") as file:
        for line in file:
            with suppress(ValueError):
                if holding in line and isinstance(record := json.loads(line), dict):
                    yield record


def _message(record: Any) -> records.Message | None:
    if record.get("type") not in _TURNS:
        return None
    if any(map(record.get, ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage"))):
        return None
    inner = record.get("payload") or record.get("message") or record
    inner = inner if isinstance(inner, dict) else {}
    role = _ROLES.get(str(inner.get("role") or record.get("role") or record.get("type")))
    texts = list(_texts(inner.get("content")))
    if role == "user":
        texts = [_own_words(text) for text in texts]
    content = wording.without_private(_ATTACHED.sub("", "\n".join(filter(None, texts)))).strip()
    return {"role": role, "content": content} if role and content else None


def _own_words(text: str) -> str:
    text = _TAGGED.sub("", re.sub(r"</?user_query>", "", text))
    return "" if _NOT_THEIRS.match(wording.without_private(text)) else text


def _texts(content: Any) -> Iterator[str]:
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, dict):
            is_spoken = block.get("type", "text") in _SPOKEN and not block.get("thought")
            block = block.get("text") if is_spoken else None
        if isinstance(block, str):
            yield block
