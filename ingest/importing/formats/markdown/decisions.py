"""Read a decision record, in MADR's layout or Nygard's, as the one decision that it makes."""

from collections.abc import Mapping, Sequence
from typing import Any

import regex

from ingest.outline import Node, Role
from memory.kinds import Kind
from memory.models import Status

MAX_PART_CHARS = 4000

_PARTS = {
    "decision": "decision|decision outcome|outcome",
    "context": "context|context and problem statement|problem(?: statement)?|background",
    "reason": "rationale|reasons?|justification",
    "options": "(?:considered )?(?:options|alternatives)(?: considered)?",
    "weighing": "pros and cons(?: of the options)?",
    "consequences": "(?:positive |negative )?consequences",
    "status": "status",
    "date": "date",
}
_PART = regex.compile(
    rf"(?:\d+\.? )?(?:{'|'.join(f'(?P<{name}>{titles})' for name, titles in _PARTS.items())})",
    regex.IGNORECASE,
)
_FACT = regex.compile(r"^[-*|> ]*+(status|date)[* ]*+[:|][* ]*+([^|\n]++)", regex.I | regex.M)
_NUMBER = regex.compile(r"^(?:ADR[- ]?\d++[.:]?|\d++[.:])\s++(?:[-–—]\s++)?", regex.IGNORECASE)
_CHOSEN = regex.compile(r'chosen option:?[* ]*+["“]([^"”\n]{1,300})["”]', regex.IGNORECASE)
_POINTS_BELOW = regex.compile(r"(?:it )?comes out best(?: \(see [^)]{1,60}\))?\.?", regex.I)
_DATE = regex.compile(r"\d{4}-\d\d-\d\d|(?:\d\d? \w{3,9}|\w{3,9} \d\d?,?|\d\d?[./]\d\d?)[ ./]\d{4}")
_OTHER_RECORD = regex.compile(r"\[(?:ADR|\d)[^\[\]]*+\]\([^()]*+\)")
_STATUSES = {
    Status.SUPERSEDED: r"(?:super[sc]ee?ded|^replaced|replaced (?:by|with))\b",
    Status.ARCHIVED: r"(?:rejected|deprecated|withdrawn|obsolete|abandoned|declined)\b",
    Status.PENDING: r"(?:proposed|draft)\b",
}


def is_record(nodes: Sequence[Node]) -> bool:
    """Whether these are the parts of a record. A guide with a "Decision" among others is not."""
    names = [_name(node) for node in nodes if node.block.role == Role.HEADING]
    has_setting = not {"context", "options", "status"}.isdisjoint(names)
    return names.count("decision") == 1 and has_setting


def title_of(node: Node) -> str:
    return _NUMBER.sub("", node.title)


def read(
    title: str, nodes: Sequence[Node], settings: Mapping[str, str]
) -> tuple[str, dict[str, Any]]:
    """Its text and its other fields. The options that were not chosen are left out."""
    parts = {_name(node): node for node in reversed(nodes) if node.block.role == Role.HEADING}
    facts = _facts(nodes, parts, settings)
    status = " ".join(facts.get("status", "").split())[:200]
    lines = [title and f"{title.rstrip('.')}.", *_decision(parts)]
    if status and not status.lower().startswith("accepted"):
        lines.append(f"Status: {status}")
    fields: dict[str, Any] = {"kind": Kind.DECISION, "status": _standing(status)}
    fields["metadata"] = {**settings, **({"status": status} if status else {})}
    if date := _DATE.search(facts.get("date", "") or status):
        fields["occurred_at"] = date[0]
    return "\n".join(filter(None, lines)), fields


def _name(node: Node) -> str:
    found = _PART.fullmatch(node.title)
    return (found and found.lastgroup) or ""


def _facts(
    nodes: Sequence[Node], parts: Mapping[str, Node], settings: Mapping[str, str]
) -> dict[str, str]:
    opening = "\n".join(node.whole for node in nodes if not _name(node))[:MAX_PART_CHARS]
    facts = {name.lower(): value for name, value in reversed(_FACT.findall(opening))}
    facts |= {name: _body(parts[name]) for name in ("status", "date") if name in parts}
    return facts | {name.lower(): value for name, value in settings.items()}


def _standing(status: str) -> Status:
    """Tools add "Superseded by" under "Accepted". A record that supersedes another stands."""
    status = _OTHER_RECORD.sub("", status)
    found = (one for one, words in _STATUSES.items() if regex.search(words, status, regex.I))
    return next(found, Status.ACTIVE)


def _decision(parts: Mapping[str, Node]) -> list[str]:
    decision = parts["decision"]
    inner = {_name(node): node for node in decision.children if node.block.role == Role.HEADING}
    outcome = _body(decision, own_only=True) or _body(decision)
    if _POINTS_BELOW.search(outcome) and (merits := _merits(outcome, parts.get("weighing"))):
        outcome = _POINTS_BELOW.sub(lambda _: merits, outcome, count=1)
    wanted = ["reason", "consequences"]
    if "because" not in outcome.lower() and "reason" not in {*parts, *inner}:
        wanted.insert(0, "context")
    found = ((name, parts.get(name) or inner.get(name)) for name in wanted)
    return [outcome, *(f"{name.capitalize()}: {_body(node)}" for name, node in found if node)]


def _merits(outcome: str, weighing: Node | None) -> str:
    """MADR lets the outcome say "comes out best", and gives the reasons under that option."""
    chosen = _CHOSEN.search(outcome)
    options = weighing.children if weighing and chosen else []
    points = [
        point.text.removeprefix("Good, because ").rstrip(".")
        for option in options
        if chosen and option.title.casefold() == chosen[1].casefold()
        for point in option.walk()
        if point.text.startswith("Good, because ")
    ]
    return "; ".join(points) + "." if points else ""


def _body(part: Node, *, own_only: bool = False) -> str:
    """`own_only` stops at the first part of the record, such as its consequences, within it."""
    end = part.block.end
    for node in part.children:
        if own_only and node.block.role == Role.HEADING and _name(node):
            break
        end = node.end
    start = part.children[0].block.line_start if part.children else end
    body = part.source[start:end].strip()
    return body if len(body) <= MAX_PART_CHARS else body[:MAX_PART_CHARS].rstrip() + "…"
