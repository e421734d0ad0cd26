"""Memories as PLUR's engrams, and its types as kinds."""

import hashlib
import re
from collections.abc import Sequence
from typing import Literal

from accounts.principal import Principal
from memory.dialects.selection import Label
from memory.kinds import Kind
from memory.reading import wording
from memory.reading.records import Memory
from teamlore.mcp.plur.scopes import scope_of
from teamlore.mcp.tools import Json

# The last six are what copies of the skill from version 0.18 send.
EngramType = Literal[
    "behavioral",
    "terminological",
    "procedural",
    "architectural",
    "correction",
    "preference",
    "convention",
    "decision",
    "gotcha",
    "fact",
]

TYPE = Label(
    "type",
    "behavioral",
    {
        Kind.TERMINOLOGY: "terminological",
        Kind.PROCEDURE: "procedural",
        Kind.DECISION: "architectural",
        Kind.FACT: "architectural",
    },
)
DOMAIN = Label("domain")
RATIONALE = Label("rationale")
COMMITMENT = Label("commitment", "leaning")
AGENT = Label("agent")
CHANNEL = Label("channel")

_KIND_OF_TYPE = {
    "terminological": Kind.TERMINOLOGY,
    "procedural": Kind.PROCEDURE,
    "architectural": Kind.DECISION,
}
_TELLING_TAGS = (Kind.CORRECTION, Kind.PREFERENCE, Kind.GOTCHA)
_PROHIBITION = re.compile(r"[^.!?]*\b(?:never|do not|don['’]t|avoid|(?:must|should) not)\b", re.I)


def kind_of(engram_type: EngramType, tags: Sequence[str]) -> Kind:
    if engram_type == "behavioral":
        return next((Kind(tag) for tag in tags if tag in _TELLING_TAGS), Kind.CONVENTION)
    return _KIND_OF_TYPE.get(engram_type) or Kind(engram_type)


def prohibits(memory: Memory) -> bool:
    return _PROHIBITION.match(memory.text) is not None


def engram(principal: Principal, memory: Memory) -> Json:
    plain = " ".join(re.sub(r"[^\w\s]", "", memory.text.lower()).split())
    return {
        "id": memory.id,
        "statement": wording.headed(memory),
        "type": TYPE.of(memory),
        "scope": scope_of(principal, memory),
        "domain": DOMAIN.of(memory) or None,
        "tags": memory.tags,
        "content_hash": hashlib.sha256(plain.encode()).hexdigest(),
        "namespace": memory.namespace,
    }


def episode(memory: Memory) -> Json:
    return {"id": memory.id, "summary": memory.text, "timestamp": memory.occurred_at}
