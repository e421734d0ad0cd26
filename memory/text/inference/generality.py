"""How likely a rule is to apply to nearly every change, from its wording and its heading.

The weights are fitted by `benchmarks/fit_briefing.py`.
"""

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import regex

from memory.text import headings

WEIGHTS = Path(__file__).with_name("generality_weights.json")
STANDING = 0.08
"""About one rule in twenty-five applies to every change, so this much is well above the usual."""
OPENING_CHARS = 240
MAX_CHARS = 700

_FINISHING = (
    r"\b(?:before|prior to) (?:\w+ ){0,3}?(?:commit|finish|submit|push|merg|complet|marking"
    r"|done|hand|opening|creating a p|prs?\b|pull request|final|consider|declar|report)"
    r"|\bafter (?:(?:each|every|any|all|making|your|code) )+\w*\s?(?:change|edit)"
    r"|definition of done"
    r"|\b(?:each|every|all|any) (?:code |new )?(?:change|commit|pr|pull request|task)s?\b"
)
_OF_OPENING = {
    "finishing": _FINISHING,
    "shouts": r"(?-i:\b(?:NEVER|ALWAYS|MUST|IMPORTANT|CRITICAL|DO NOT|REQUIRED)\b)",
    "absolute": r"\b(?:always|never|must|mandatory|required?)\b",
    "commands": r"(?:^|[.:;—] )(?:run|use|keep|add|write|follow|make|ensure|prefer|avoid|include"
    r"|update|check|verify|fix|preserve|implement|do not|don['’]t|never|always|no)\b",
    "checks": r"\b(?:format(?:ting|ter)?|fmt|lint(?:ing|ers?)?|type[- ]?check\w*|clippy"
    r"|pre-commit)\b",
    "tests": r"\b(?:run|add|write|update|pass)\w* (?:\S+ ){0,3}?tests?\b|\btests? (?:must|should)",
    "commits": r"conventional commit|commit (?:message|subject|title)|\bpr titles?|changelog"
    r"|changeset|sign[- ]?off|co-authored|small commits|force[- ]push|\bto (?:main|master)\b",
    "secrets": r"\b(?:commit|log|hard-?code)\w* (?:\S+ ){0,3}?(?:secret|credential|token|api key)",
    "craft": r"backwards?[- ]compat|breaking|root cause|\bcomments\b|\bminimal\b|\bnarrowest\b"
    r"|\bunrelated\b|existing (?:pattern|convention|style)|\bsimple\b|\bpriority\b|abstractions?\b",
    "conditional": r"^(?:when(?:ever)?|if|for|to|in|on|only|unless|skip)\b",
    "describes": r"^(?:`|\||\[|the |this |these |it |see |example)",
}
_OF_HEADING = {
    "under_finishing": rf"{_FINISHING}|\bbefore\b|verif|validat|checklist|\bchecks\b|quality",
    "under_rules": r"\b(?:rules?|mandatory|critical|important|always|never|must|principles?"
    r"|polic\w+|boundaries|do not|don['’]ts?|required|requirements|expectations|essential)\b",
    "under_process": r"\b(?:commits?|pull requests?|prs?|contribut\w+|workflow|git"
    r"|conventions|style)\b",
    "under_reference": r"structure|architecture|overview|layout|director|\bmap\b|reference"
    r"|resources|dependenc|organi[sz]ation|debug|troubleshoot|adding|release|review"
    r"|document|setup|install",
}
_OPENING_CUES = {name: regex.compile(cue, regex.I) for name, cue in _OF_OPENING.items()}
_HEADING_CUES = {name: regex.compile(cue, regex.I) for name, cue in _OF_HEADING.items()}
_PARTICULAR = regex.compile(r"\w/\w|\w_\w|\w::\w|[a-z][A-Z]|\w\.[a-z]{1,4}\b")
_DECORATION = regex.compile(r"\*\*|^[^\w`|\[]++(?:\d\. )?")


def infer_generality(text: str, heading: str) -> float:
    return probability(features(text, heading), fitted_weights())


def probability(found: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(weights[name] * value for name, value in found.items())))


def features(text: str, heading: str) -> dict[str, float]:
    plain = _DECORATION.sub("", " ".join(text[:MAX_CHARS].split()))
    opening, titles = plain[:OPENING_CHARS], " ".join(headings.split(heading)[-2:])
    found = {name: float(bool(cue.search(opening))) for name, cue in _OPENING_CUES.items()}
    found |= {name: float(bool(cue.search(titles))) for name, cue in _HEADING_CUES.items()}
    words = opening.split()
    particulars = sum(bool(_PARTICULAR.search(word)) for word in words)
    return found | {
        "shouts": found["shouts"] / (1 + particulars),
        "particular": math.log1p(particulars),
        "fragment": float(len(words) < 4),
        "bias": 1.0,
    }


@cache
def fitted_weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_text())
