"""Recall as of an earlier time. The index holds today's texts, so edited ones are read here."""

from collections.abc import Iterable, Mapping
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
MAX_FOUND_BY_WORDS = 100
MAX_WORDS = 16

_CONTENTS = """
    SELECT wanted.id, v.* FROM unnest(%s::bigint[]) wanted(id), LATERAL (
        SELECT number, content FROM memory_version
        WHERE engram_id = wanted.id AND replaced_at > %s ORDER BY number LIMIT 1
    ) v
"""
# Postgres looks through the earlier texts, and only the best few are read.
_SHARING_WORDS = """
    SELECT engram_id FROM (
        SELECT DISTINCT ON (engram_id) engram_id, id FROM memory_version
        WHERE team_id = %(team)s AND replaced_at > %(then)s ORDER BY engram_id, number
    ) first, LATERAL (
        SELECT lower(content ->> 'text') AS text FROM memory_version WHERE id = first.id OFFSET 0
    ) v
    WHERE {admitted}
    ORDER BY (SELECT count(*) FROM unnest(%(words)s::text[]) word WHERE strpos(v.text, word) > 0)
    DESC, engram_id DESC LIMIT %(limit)s
"""


def contents_at(ids: Iterable[int], then: datetime | None) -> Contents:
    """What those of these memories that have been edited since said at that time."""
    rows = sql.fetch(_CONTENTS, [sql.array(ids), then]) if then else []
    return {engram_id: typed(content) | {"version": number} for engram_id, number, content in rows}


def _likeliest(probe: Probe, scope: Scope, then: datetime, shortlisted: set[int]) -> Contents:
    scope = scope.where("e.namespace_id + 0 = ANY(%(namespaces)s::bigint[])", then=then)
    # A stem may end in a letter that its words lack, as "deploi" does.
    words = [term[: max(len(term) - 1, 3)] for term in list(probe.query.terms)[:MAX_WORDS]]
    query = _SHARING_WORDS.format(admitted=scope.admits("first.engram_id"))
    rows = sql.fetch(query, scope.parameters | {"words": words, "limit": MAX_FOUND_BY_WORDS})
    return contents_at(dict.fromkeys([*(row[0] for row in rows), *shortlisted]), then)


def as_they_were(
    probe: Probe, candidates: list[Candidate], scope: Scope, then: datetime
) -> list[Candidate]:
    """Of the earlier texts, those that share the most words with the query are encoded."""
    shortlisted, wanted = {candidate.id for candidate in candidates}, set(probe.query.terms)
    earlier = _likeliest(probe, scope, then, shortlisted)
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
        *(encode_now(engrams[i], part, text) for _, _, i, part, text in chosen if i in engrams),
    ]
