"""Turn whatever was sent into plain text in which only people and their agent speak."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import regex

from ingest.documents.voices import own_words

Turn = tuple[str, str]
"""A speaker's label, and what they said."""

_LABELS = {"user": "User", "human": "User"} | dict.fromkeys(
    ("assistant", "ai", "agent", "model", "gemini"), "Assistant"
)
_TEXT_BLOCKS = ("text", "input_text", "output_text")
_TOOL_RECORDS = ("tool_result", "tool_use", "function_call", "function_call_output", "thinking")
_EDITOR_RECORDS = ("session_meta", "turn_context", "event_msg", "file-history-snapshot", "system")
_TOOL_RECORD = regex.compile(rf'"type": ?"(?:{"|".join(_TOOL_RECORDS)})", ?"|"tool_use_id": ?"')
_TERMINAL_CODES = regex.compile(
    r"\x1b\[[0-9;?]{0,40}[ -/]?[@-~]|\x1b\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)"
    r"|[\x00-\x08\x0e-\x1f\x7f\ufeff\ud800-\udfff]"
)
# Editors put their own text into the person's turn.
_INJECTED = regex.compile(
    r"\s*+(?:<(?!user_query>)(?P<tag>[\w-]{1,60})[^<>]{0,200}>.*</(?P=tag)>\s*+\Z"
    r"|# AGENTS\.md instructions|Caveat: The messages below|Base directory for this skill)",
    regex.DOTALL,
)
_POSES_AS_TURN = regex.compile(
    rf"^(?=[#*\[<]{{0,4}} ?(?:{'|'.join(_LABELS)})\b[*\]>]{{0,3}}(?::|$))", regex.I | regex.M
)


def spoken_text(text: str) -> str:
    """For a transcript as it lies on disk, its turns. For other text, the text."""
    text = without_terminal_codes(text)
    records = _records(text)
    return own_words(_without_records(text)) if records is None else conversation(records)


def without_terminal_codes(text: str) -> str:
    return _TERMINAL_CODES.sub("", text).replace("\r\n", "\n")


def conversation(records: Iterable[Any]) -> str:
    """It only grows at its end as the records do, which is how a resent one is recognised."""
    turns = (turn for record in records for turn in _turns(record))
    # An indented label is no speaker, so a turn cannot pass for somebody else's.
    return "\n\n".join(f"{label}:{_laid_out(said)}" for label, said in turns)


def _without_records(text: str) -> str:
    """Records of a transcript that were pasted among other text."""
    return "\n".join(line for line in text.split("\n") if not _TOOL_RECORD.search(line))


def _laid_out(said: str) -> str:
    said = _POSES_AS_TURN.sub("  ", said)
    return f" {said}" if said[0].isalpha() else f"\n{said}"


def _records(text: str) -> list[Any] | None:
    """One JSON document, or JSON Lines, whose last line may have been cut short."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    whole = _parsed(text)
    if isinstance(whole, dict) and isinstance(whole.get("messages"), list):
        whole = whole["messages"]
    found = [whole] if isinstance(whole, dict) else whole
    found = found if isinstance(found, list) else [_parsed(line) for line in text.split("\n")]
    return found if any(map(_is_record, found)) else None


def _parsed(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text, strict=False)
    return None


def _is_record(value: Any) -> bool:
    return isinstance(value, dict) and (
        not value.keys().isdisjoint({"role", "payload", "leafUuid"})
        or isinstance(value.get("message"), dict)
        or value.get("type") in (*_LABELS, *_TOOL_RECORDS, *_EDITOR_RECORDS)
    )


def _turns(record: Any) -> Iterator[Turn]:
    message = _message(record)
    label = _LABELS.get(str(message.get("role") or message.get("type")).lower())
    if label is None:
        return
    for text in _texts(message.get("content") or message.get("parts")):
        is_injected = label == "User" and _INJECTED.match(own_words(text))
        if not is_injected and (said := own_words(without_terminal_codes(text)).strip()):
            yield label, said


def _message(record: Any) -> dict[str, Any]:
    """Claude Code wraps a message in `message`, and Codex in `payload`."""
    if not isinstance(record, dict) or record.get("isMeta") or record.get("isSidechain"):
        return {}
    if record.get("type") == "api-request-blob":  # Claude Code's copy of a turn that it sent.
        return {}
    inner = record.get("payload") or record.get("message")
    if not isinstance(inner, dict):
        return record
    # Both file the agent's summary of a compacted conversation under another name.
    if record.get("isCompactSummary") or record.get("type") == "compacted":
        return {"role": "assistant", "content": inner.get("content") or inner.get("message")}
    return {} if record.get("isApiErrorMessage") else inner


def _texts(content: Any) -> Iterator[str]:
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, dict):
            is_spoken = block.get("type", "text") in _TEXT_BLOCKS and not block.get("thought")
            block = block.get("text") if is_spoken else None
        if isinstance(block, str):
            yield block
