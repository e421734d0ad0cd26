"""Recall as of an earlier time. The index holds today's texts, so edited ones are read here."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from accounts.base import sql
from memory.changes.history import typed
from memory.models import Engram
from memory.recall.probe import Probe
from memory.recall.shortlist import Candidate, encode_now
from memory.search import passages
from memory.search.scope import Scope
from memory.text.comparison import fingerprint
from memory.text.terms import terms

Contents = Mapping[int, dict[str, Any]]

MAX_ENCODED = 40

_FIRST_VERSIONS_AFTER = """
    SELECT DISTINCT ON (v.engram_id) v.engram_id, v.number, v.content FROM memory_version v
    WHERE v.team_id = %(team)s AND v.replaced_at > %(then)s AND {admitted}
    ORDER BY v.engram_id, v.number
"""


def contents_at(scope: Scope, then: datetime) -> Contents:
    """What each memory that has been edited since said at that time."""
    scope = scope.where("e.namespace_id + 0 = ANY(%(namespaces)s::bigint[])", then=then)
    query = _FIRST_VERSIONS_AFTER.format(admitted=scope.admits("v.engram_id"))
    rows = sql.fetch(query, scope.parameters)
    return {engram_id: typed(content) | {"version": number} for engram_id, number, content in rows}


def as_they_were(probe: Probe, candidates: list[Candidate], earlier: Contents) -> list[Candidate]:
    """Of the earlier texts, those that share the most words with the query are encoded."""
    shortlisted, wanted = {candidate.id for candidate in candidates}, set(probe.query.terms)
    texts = [
        (len(wanted.intersection(terms(text))), engram_id in shortlisted, engram_id, part, text)
        for engram_id, content in earlier.items()
        for part, text in enumerate(passages.split(content["text"]))
    ]
    chosen = sorted(texts, reverse=True)[:MAX_ENCODED]
    engrams = Engram.objects.in_bulk({engram_id for _, _, engram_id, _, _ in chosen})
    for engram in engrams.values():
        vars(engram).update(earlier[engram.id], fingerprint=fingerprint(earlier[engram.id]["text"]))
    return [
        *(candidate for candidate in candidates if candidate.id not in earlier),
        *(
            encode_now(probe, engrams[i], part, text)
            for _, _, i, part, text in chosen
            if i in engrams
        ),
    ]
