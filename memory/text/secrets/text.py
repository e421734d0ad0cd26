"""Replace each secret in a text with a marker that names its kind."""

import re
from dataclasses import dataclass, replace

from memory.text.secrets.cards import CARD_RULES
from memory.text.secrets.contexts import CONTEXT_RULES
from memory.text.secrets.formats import FORMAT_RULES
from memory.text.secrets.library import library_rules
from memory.text.secrets.tables import TABLE_RULES
from memory.text.secrets.translations import TRANSLATED_RULES

_MARKER = re.compile(r"\[REDACTED:[a-z_]{1,30}\]")
_MAX_PASSES = 4
_OTHER_RULES = [*CONTEXT_RULES, *TRANSLATED_RULES, *TABLE_RULES, *CARD_RULES]


@dataclass(frozen=True)
class Redacted:
    text: str
    kinds: tuple[str, ...]
    """One name for each secret that was removed."""


@dataclass(frozen=True, order=True)
class _Finding:
    start: int
    rank: int
    """The rule's place in line: a provider's format names a secret better than its context."""
    end: int
    kind: str


def marker(kind: str) -> str:
    return f"[REDACTED:{kind}]"


def redact(text: str) -> Redacted:
    kinds: list[str] = []
    # Taking one secret out can uncover another that was glued to it.
    for _ in range(_MAX_PASSES):
        findings = _merge_overlaps(_find(text))
        if not findings:
            break
        text = _replace(text, findings)
        kinds += (finding.kind for finding in findings)
    return Redacted(text, tuple(kinds))


def mask_markers(text: str) -> str:
    """Turn markers into asterisks, which every rule takes for a placeholder."""
    return _MARKER.sub(lambda match: "*" * len(match[0]), text)


def _find(text: str) -> list[_Finding]:
    text = mask_markers(text)
    contains = text.lower().__contains__
    return [
        _Finding(start, rank, end, rule.kind)
        for rank, rule in enumerate([*FORMAT_RULES, *library_rules(text), *_OTHER_RULES])
        if any(map(contains, rule.hints))
        for start, end in rule.spans(text)
    ]


def _merge_overlaps(findings: list[_Finding]) -> list[_Finding]:
    merged: list[_Finding] = []
    for finding in sorted(findings):
        if merged and finding.start < merged[-1].end:
            merged[-1] = replace(merged[-1], end=max(merged[-1].end, finding.end))
        else:
            merged.append(finding)
    return merged


def _replace(text: str, findings: list[_Finding]) -> str:
    pieces, position = [], 0
    for finding in findings:
        pieces += [text[position : finding.start], marker(finding.kind)]
        position = finding.end
    return "".join([*pieces, text[position:]])
