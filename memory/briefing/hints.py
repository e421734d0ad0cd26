"""The few memories that clearly apply to a prompt or a file, for an agent that did not ask.

A prompt is no question, and most have no memory. So recall's signals are weighed anew, by
`benchmarks/hints.py`. For a file, likeness finds mostly descriptions of the folders, so only a
memory that was written for the file, or that names it, will do.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Annotated
from uuid import UUID

import numpy as np
import regex
from django.utils import timezone
from pydantic import BaseModel, Field

from accounts.base import sql
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.access import namespaces
from memory.access.namespaces import NamespaceNames
from memory.briefing import fitting, gathering
from memory.models import Flag
from memory.reading.records import Memory
from memory.recall import signals
from memory.recall.probe import Encodings, Probe
from memory.recall.query import MAX_WORDS, parse
from memory.recall.shortlist import Candidate, shortlist
from memory.recall.workplace import Workplace
from memory.search import keywords, passages, statistics
from memory.search.scope import Scope
from memory.strength import uses
from memory.text import fields
from memory.text.paths import paths_in
from memory.text.redaction import scrub
from memory.text.terms import term_id, terms

WEIGHTS = Path(__file__).with_name("hint_weights.json")
CLEARLY_APPLIES = 0.3
"""The chance of being the one memory that was labelled, which few others of use ever are."""
MAX_HINTS = 3
MAX_SHOWN = 1000
CANDIDATES = 25
MAX_FILES = 10

# Many folders have one of these, so a memory must give more than the name.
_COMMON_NAME = regex.compile(
    r"(?i)(?:__init__|agents|claude|conftest|index|lib|main|mod|package|readme|types|utils)\.\w+"
)
_WRITTEN_FOR = f"""
    SELECT id FROM memory_engram e WHERE team_id = %(team)s
    AND namespace_id = ANY(%(namespaces)s::bigint[]) AND paths <> '{{{{}}}}'
    AND e.uuid <> ALL(%(shown)s::uuid[]) AND {{condition}}
    ORDER BY generality + 0 DESC, id LIMIT {CANDIDATES}
"""


class HintRequest(Workplace):
    prompt: fields.Text | None = Field(None, description="What the person has just said.")
    shown: Annotated[list[UUID], Field(max_length=MAX_SHOWN)] = Field(
        [], description="Memories that the agent has seen already."
    )
    namespaces: NamespaceNames | None = None


class Hint(Memory):
    excerpt: str | None = Field(None, description="Of a long memory, the passage that applies.")


class Hints(BaseModel):
    results: list[Hint]


def hint(principal: Principal, request: HintRequest) -> Hints:
    """The prompt is not kept, and is no unanswered question if nothing applies."""
    request, _ = scrub(request)
    with enter_team(principal.team_id):
        ids = namespaces.readable_ids(principal, request.namespaces)
        scope = request.narrow(Scope.of_live(principal.team_id, ids, principal.actor))
        scope = scope.where_usually("e.kind <> 'episode'")
        found = _for_files(principal, request, scope) if request.paths else {}
        if request.prompt and fitting.says_something(request.prompt):
            found |= _for_prompt(principal, request.prompt, scope)
        new = [one for one in found if _is_worth_showing(found[one], request)][:MAX_HINTS]
        if new:
            uses.record(principal, "", ids, new)
    return Hints(results=[found[one] for one in new])


def measure(prompt: str, scope: Scope) -> tuple[list[Candidate], signals.Signals]:
    probe = Probe(parse(prompt, timezone.now())[0], scope, Encodings())
    if not (candidates := shortlist(probe, scope, CANDIDATES)):
        return [], {}
    measured, ones = signals.measure(probe, candidates), np.ones(len(candidates))
    return candidates, {
        "bias": ones,
        **{name: measured[name] for name in ("meaning", "rare_tokens", "coverage", "length")},
        # A prompt says much else, so the rare words in common count, and hardly their share.
        "shared": np.log1p(measured["coverage"] * probe.rarities.sum()),
        "prompt_length": ones * np.log1p(min(len(prompt.split()), MAX_WORDS)),
    }


def chances(measured: signals.Signals, weights: Mapping[str, float]) -> signals.Column:
    return 1 / (1 + np.exp(-sum(measured[name] * weight for name, weight in weights.items())))


def _for_prompt(principal: Principal, prompt: str, scope: Scope) -> dict[int, Hint]:
    candidates, measured = measure(prompt, scope)
    if not candidates:
        return {}
    chance, best_part = chances(measured, _fitted_weights()), dict[int, int]()
    for row in np.argsort(-chance)[: np.count_nonzero(chance >= CLEARLY_APPLIES)]:
        best_part.setdefault(candidates[row].id, candidates[row].part)
    memories = gathering.load(principal, list(best_part)) if best_part else {}
    return {one: _hint(memories[one], part) for one, part in best_part.items() if one in memories}


def _for_files(principal: Principal, request: HintRequest, scope: Scope) -> dict[int, Hint]:
    """The scope has left out the rules for other paths already."""
    query = _WRITTEN_FOR.format(condition=scope.condition)
    written_for = [one for (one,) in sql.fetch(query, scope.parameters | {"shown": request.shown})]
    files = request.paths[:MAX_FILES]
    words = list({term_id(term) for file in files for term in terms(PurePosixPath(file).name)})
    alike = keywords.best(scope, words, statistics.gather(scope, words), CANDIDATES)
    memories = gathering.load(principal, [*written_for, *(one for one, _ in alike)])
    found = {one: _hint(memories[one], None) for one in written_for if one in memories}
    for one, part in alike:
        if one in memories and one not in found and _names_one(memories[one].text, files):
            found[one] = _hint(memories[one], part)
    return found


def _names_one(text: str, files: Sequence[str]) -> bool:
    return any(
        file == named or (file.endswith(f"/{named}") and not _COMMON_NAME.fullmatch(named))
        for named in paths_in(text)
        for file in files
    )


def _hint(memory: Memory, part: int | None) -> Hint:
    parts = passages.split(memory.text)
    is_one_of_many = part is not None and len(parts) > max(part, 1)
    return Hint(**dict(memory), excerpt=parts[part or 0].strip() if is_one_of_many else None)


def _is_worth_showing(memory: Memory, request: HintRequest) -> bool:
    return memory.id not in request.shown and not memory.is_flagged(Flag.Reason.DISPUTED)


@cache
def _fitted_weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_text())
