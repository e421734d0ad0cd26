"""The engrams for a task, in PLUR's three sections and within a budget."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from accounts.base.inputs import Input
from accounts.principal import Principal
from memory.briefing.layout import count_tokens
from memory.dialects import browsing
from memory.dialects.selection import Search, Selection
from memory.kinds import Kind
from memory.reading import wording
from memory.reading.records import Memory
from memory.recall import recall
from memory.text import fields
from teamlore.mcp.dialect import present
from teamlore.mcp.plur import scopes
from teamlore.mcp.plur.records import COMMITMENT, DOMAIN, RATIONALE, prohibits
from teamlore.mcp.tools import Json

DIRECTIVES, CONSTRAINTS, CONSIDER = "## DIRECTIVES", "## CONSTRAINTS", "## ALSO CONSIDER"
DEFAULT_BUDGET = 2000
CANDIDATES = 40
SUMMARY_CHARS = 80
STATEMENT_CHARS = 1200


class Task(Input):
    task: fields.Text
    budget: Annotated[int, Field(ge=1), fields.Number] = Field(
        DEFAULT_BUDGET, description="Tokens."
    )
    scope: scopes.ScopeName | None = None
    session_id: fields.SessionKey | None = None


@dataclass(frozen=True)
class Entry:
    memory: Memory
    section: str
    text: str


def inject(principal: Principal, request: Task) -> Json:
    session = scopes.open_session(principal, request.session_id)
    scope = request.scope or (session.state[scopes.STATE] if session else None)
    entries = choose(principal, request.task, scope, request.budget)
    directives, constraints = _section(entries, DIRECTIVES), _section(entries, CONSTRAINTS)
    doubted = [one.memory for one in entries if wording.warnings(one.memory)]
    return {
        # PLUR's clients read no field for constraints, so they come with the directives.
        "directives": "\n\n".join(filter(None, [directives, constraints])),
        "consider": _section(entries, CONSIDER),
        "count": len(entries),
        "tokens_used": count_tokens(as_text(entries)),
        "injected_ids": [entry.memory.id for entry in entries],
    } | present(warnings=[f"{one.id}{wording.warnings(one)}" for one in doubted])


def inject_hybrid(principal: Principal, request: Task) -> Json:
    return inject(principal, request) | {"mode": "hybrid"}


def choose(
    principal: Principal,
    task: str,
    scope: str | None,
    budget: int = DEFAULT_BUDGET,
    tags: Sequence[str] = (),
) -> list[Entry]:
    """Pinned ones take up to half the budget. What does not fit in full may fit as a summary."""
    within = scopes.lessons(principal, scope, strictly=True)
    pinned = browsing.browse(principal, Selection(pinned=True, **within), CANDIDATES)
    search = Search(query=task, limit=CANDIDATES, tags=list(tags), **within)
    relevant = sorted(recall(principal, search).results, key=lambda one: one.is_unconfirmed)
    entries = _fill([], [_entry(memory) for memory in pinned], budget // 2)
    entries = _fill(entries, [_entry(memory) for memory in relevant], budget)
    return _fill(entries, [_summary(memory) for memory in [*pinned, *relevant]], budget)


def as_text(entries: Sequence[Entry]) -> str:
    sections = (_section(entries, heading) for heading in (DIRECTIVES, CONSTRAINTS, CONSIDER))
    return "\n\n".join(filter(None, sections))


def _fill(entries: list[Entry], offered: Sequence[Entry], budget: int) -> list[Entry]:
    for entry in offered:
        is_new = all(entry.memory.id != one.memory.id for one in entries)
        is_sound = not entry.memory.is_withheld
        if is_new and is_sound and count_tokens(as_text([*entries, entry])) <= budget:
            entries = [*entries, entry]
    return entries


def _section(entries: Sequence[Entry], heading: str) -> str:
    texts = [entry.text for entry in entries if entry.section == heading]
    return f"{heading}\n" + (" | " if heading == CONSIDER else "\n").join(texts) if texts else ""


def _entry(memory: Memory) -> Entry:
    line = f"[{memory.id}] {wording.one_line(wording.headed(memory), STATEMENT_CHARS)}"
    if memory.is_unconfirmed:
        return Entry(memory, CONSIDER, f"{line} (unconfirmed)")
    if memory.kind == Kind.TERMINOLOGY:
        return Entry(memory, CONSIDER, line)
    if memory.kind not in (Kind.DECISION, Kind.FACT) or prohibits(memory):
        return Entry(memory, CONSTRAINTS, line)
    facts = {
        "Domain": DOMAIN.of(memory),
        "Commitment": COMMITMENT.of(memory),
        "Confidence": f"{memory.confidence:.2f}",
        "Last verified": memory.updated_at.date().isoformat(),
    }
    notes = [f"Rationale: {RATIONALE.of(memory)}"] if RATIONALE.of(memory) else []
    notes.append(" | ".join(f"{name}: {value}" for name, value in facts.items() if value))
    indented = (f"  {wording.one_line(note, STATEMENT_CHARS)}" for note in notes)
    return Entry(memory, DIRECTIVES, "\n".join([line, *indented]))


def _summary(memory: Memory) -> Entry:
    return Entry(
        memory, CONSIDER, f"[{memory.id}] {wording.one_line(wording.headed(memory), SUMMARY_CHARS)}"
    )
