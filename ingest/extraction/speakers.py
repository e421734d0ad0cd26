"""Recognise who is talking in a transcript or a chat log."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import regex

from ingest.extraction.lexicon import usual_tag

ASSISTANTS = frozenset(
    {"agent", "ai", "assistant", "bot", "chatgpt", "claude", "codex", "copilot", "cursor", "gemini"}
)

_ROLES = ASSISTANTS | {"human", "me", "user", "you"}
_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?"
_TIME = rf"[\[(]?(?:\d{{4}}-\d\d-\d\d[ T])?{_CLOCK}Z?[\])]?"
_NAME = r"@?(?P<name>\p{L}[\w.'-]{0,24}(?: \p{Lu}[\w.'-]{0,24})?)"
_ASIDE = r"\([\w -]{1,20}\)"
_LABELS = tuple(
    regex.compile(pattern)
    for pattern in (
        rf"(?P<time>{_TIME} )?\**{_NAME}\**(?: (?P<time>{_TIME})| {_ASIDE})?:\**(?:\s+|$)",
        rf"(?P<time>{_TIME} )?[<\[]{_NAME}[>\]]:?(?:\s+|$)",
        rf"\**{_NAME}\**[ ,—-]{{1,4}}(?P<time>{_TIME})\s*$",  # A line of its own, as Slack copies.
        rf"#{{1,4}} {_NAME}:?\s*$",
    )
)
_CONVERSATION = regex.compile(r"\b(?:I|i|[Ww]e|[Yy]ou|[Ll]et['’]s|[Nn]o|[Yy]es)\b|\?")


def speaker_finder(text: str) -> Callable[[str], tuple[str, int]]:
    lines = [line.rstrip() for line in text.split("\n") if line[:1].strip()]
    return partial(_speaker_of, speakers=_speakers_in(lines))


def _speakers_in(lines: list[str]) -> frozenset[str]:
    """The labels that name people. Others, like "Staging:", are part of what their line says."""
    labels = [(label, line) for line in lines if (label := _label(line))]
    turns = Counter(label["name"].lower() for label, line in labels if not line.startswith("#"))
    names = {name for name, count in turns.items() if _is_name(name, recurs=count > 1)}
    is_chat = len(names | _ROLES.intersection(turns)) > 1 and any(
        _CONVERSATION.search(line) for label, line in labels if label["name"].lower() in names
    )
    timed = {label["name"].lower() for label, _ in labels if label.groupdict().get("time")}
    return _ROLES | (names if is_chat else set()) | {n for n in timed if _is_name(n, recurs=True)}


def _speaker_of(line: str, speakers: frozenset[str]) -> tuple[str, int]:
    """The speaker that the line opens with, if any, and the length of the label."""
    label = _label(line)
    if label and label["name"].lower() in speakers:
        return label["name"].lower(), label.end()
    return "", 0


def _label(line: str) -> regex.Match[str] | None:
    return next(filter(None, (pattern.match(line) for pattern in _LABELS)), None)


def _is_name(label: str, *, recurs: bool) -> bool:
    first = label.split()[0]
    is_listed = usual_tag(first.title()) == "NNP"
    return usual_tag(first) in ("", "NNP") or (recurs and is_listed)
