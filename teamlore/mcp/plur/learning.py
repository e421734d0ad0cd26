"""Saving lessons."""

from collections import Counter
from datetime import date
from typing import Annotated, Any, Literal
from uuid import UUID

from django.utils import timezone
from pydantic import Field, WithJsonSchema

from accounts.base.errors import Invalid, ServiceError
from accounts.base.inputs import Input, prose
from accounts.principal import Principal
from memory.dialects.labelling import refuse_secrets, remember_labelled, save_each
from memory.dialects.likeness import most_alike
from memory.dialects.selection import Search
from memory.dialects.sessions import OwnSession
from memory.text import fields
from memory.writing import NewMemory, Written
from teamlore.mcp.dialect import notices, present
from teamlore.mcp.plur import scopes
from teamlore.mcp.plur.records import EngramType, engram, kind_of
from teamlore.mcp.tools import Json, listed_schema

NEAR_DUPLICATES = 3
_LABELS = {"type", "domain", "rationale", "commitment", "locked_reason", "valid_from"}

Remark = Annotated[str, *prose(4000)]


class Suggestion(Input):
    statement: fields.Text = Field(description="One sentence that makes sense on its own.")
    type: EngramType = "behavioral"
    scope: scopes.ScopeName | None = None
    domain: fields.Name | None = None
    tags: fields.Tags = []


class Lesson(Suggestion):
    rationale: Remark | None = None
    source: fields.Source = ""
    pinned: fields.Switch = False
    commitment: Literal["exploring", "leaning", "decided", "locked", "draft"] = "leaning"
    valid_from: date | None = Field(None, description="YYYY-MM-DD.")
    valid_until: date | None = Field(None, description="YYYY-MM-DD.")
    measured_under: fields.Metadata = Field(
        {}, description="model, source_type, hardware, dataset and date."
    )


class Learn(Lesson):
    locked_reason: Remark | None = None
    supersedes: list[UUID] = Field([], description="Ids of the engrams that it replaces.")
    session_id: fields.SessionKey | None = None


def items_like(model: type[Input]) -> WithJsonSchema:
    """For a list whose items are read one by one, so that a bad one does not cost the others."""
    return WithJsonSchema({"type": "array", "items": listed_schema(model)})


class Batch(Input):
    engrams: Annotated[list[Any], Field(max_length=fields.MAX_BATCH), items_like(Lesson)]
    max_llm_calls: int = Field(50, description="Ignored: no LLM is called.")


def learn(principal: Principal, lesson: Learn) -> Json:
    session = scopes.open_session(principal, lesson.session_id)
    written = save(principal, lesson, session)
    is_past = lesson.valid_until and lesson.valid_until < timezone.now().date()
    kept = scopes.scope_of(principal, written)
    has_other = written.outcome == "duplicate" and lesson.scope not in (None, kept)
    return (
        engram(principal, written)
        | {"pinned": written.pinned, "decision": "ADD"}
        | present(
            dedup=_dedup(principal, written),
            already_known=written.outcome == "duplicate",
            warning=has_other and f"It was known already, and keeps the scope {kept}.",
            valid_from=lesson.valid_from,
            valid_until=lesson.valid_until,
            expiry_note=is_past and "It has expired already, so it will not be recalled.",
        )
        | notices(written)
    )


def learn_batch(principal: Principal, batch: Batch) -> Json:
    session = scopes.open_session(principal, None)
    outcomes = save_each(
        principal, batch.engrams, lambda item: save(principal, read_item(item, Lesson), session)
    )
    results, failures = {}, []
    for index, written in enumerate(outcomes):
        if isinstance(written, ServiceError):
            failures.append({"input_index": index, "error": str(written)})
            continue
        is_new = written.outcome == "created"
        results[index] = {
            "input_index": index,
            **engram(principal, written),
            "decision": "ADD" if is_new else "NOOP",
            "existing_id": None if is_new else written.id,
            "dedup": _dedup(principal, written) or {"mode": "hash-only"},
            **notices(written),
        }
    decisions = Counter(result["decision"] for result in results.values())
    counts = {"added": decisions["ADD"], "noops": decisions["NOOP"], "failed": len(failures)}
    return {
        "ids": [results.get(index, {}).get("id") for index in range(len(batch.engrams))],
        "results": list(results.values()),
        "stats": {"updated": 0, "merged": 0} | counts,
        "failures": failures,
    }


def read_item(item: Any, model: type[Suggestion]) -> Learn:
    read = model.parse({"statement": item} if isinstance(item, str) else item)
    return Learn.parse(dict(read))


def save(
    principal: Principal, lesson: Learn, session: OwnSession | None, session_key: str | None = None
) -> Written:
    refuse_secrets(
        statement=lesson.statement, domain=lesson.domain, tags=lesson.tags, scope=lesson.scope
    )
    if lesson.valid_from and lesson.valid_until and lesson.valid_from > lesson.valid_until:
        raise Invalid("Give a date that is not before valid_from.", field="valid_until")
    scope = lesson.scope or scopes.default_scope(principal, session)[0]
    labels = lesson.model_dump(mode="json", include={*_LABELS, "measured_under"})
    new = {
        "text": lesson.statement,
        "kind": kind_of(lesson.type, lesson.tags),
        "namespace": scopes.namespace_of(principal, scope),
        "session": session.key if session else session_key,
        "expires_at": lesson.valid_until and lesson.valid_until.isoformat(),
        "metadata": present(scope=scope, **labels),
        **lesson.model_dump(include={"tags", "source", "pinned", "supersedes"}),
    }
    return remember_labelled(principal, NewMemory.parse(new))


def _dedup(principal: Principal, written: Written) -> Json | None:
    if written.outcome == "duplicate":
        return None
    within = scopes.lessons(principal, None) | {"namespaces": [written.namespace]}
    near = most_alike(principal, Search(query=written.text, limit=NEAR_DUPLICATES + 1, **within))
    others = [{"id": one.id, "score": cosine} for one, cosine in near if one.id != written.id]
    return {"mode": "cosine", "near_duplicates": others[:NEAR_DUPLICATES]} if others else None
