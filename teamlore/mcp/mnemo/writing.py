"""Saving, replacing, deleting and archiving."""

from accounts.principal import Principal
from ingest.dialects import on_demand
from memory.changes import editing
from memory.dialects.labelling import remember_labelled, write_successor
from memory.graph.meanings import similarity
from memory.models import Status
from memory.reading.records import Memory
from memory.strength import curve
from memory.text import fields
from memory.writing import NewMemory, Written
from teamlore.mcp.arguments import NoArguments
from teamlore.mcp.dialect import notices
from teamlore.mcp.mnemo.records import (
    CATEGORY,
    CONTEXT_TYPE,
    PREVIEW_CHARS,
    Content,
    Labels,
    OneMemory,
    either,
)
from teamlore.mcp.tools import Json


class New(Labels):
    content: Content | None = None
    text: Content | None = None


class Capture(New):
    auto: fields.Switch = False


class Update(Labels, OneMemory):
    content: Content | None = None


def add(principal: Principal, new: New) -> Json:
    written = _save(principal, either("content", new.content, "text", new.text), new)
    answer = {
        "id": written.id.hex,
        "status": "saved",
        "category": CATEGORY.of(written),
        "semantic": True,
    }
    if written.outcome == "duplicate":
        answer["dedup_warning"] = _warning("duplicate", written, written)
    elif written.similar:
        answer["dedup_warning"] = _warning("similar", written, written.similar[0])
    return answer | notices(written)


def capture(principal: Principal, new: Capture) -> Json:
    written = _save(principal, either("text", new.text, "content", new.content), new)
    answer = {
        "status": "captured",
        "id": written.id.hex,
        "context_type": CONTEXT_TYPE.of(written),
        "deduplicated": False,
        "auto": new.auto,
        "semantic": True,
    }
    if written.outcome == "duplicate":
        answer |= {
            "status": "deduplicated",
            "deduplicated": True,
            "similarity": 1.0,
            "existing_content": written.text[:PREVIEW_CHARS],
        }
    return answer | notices(written)


def update(principal: Principal, change: Update) -> Json:
    changes = change.as_fields()
    if not change.context_type:  # A tag such as "convention" sets the type only of a new memory.
        changes["kind"] = None
        changes["metadata"].pop("context_type", None)
    written = write_successor(principal, change.wanted, text=change.content, **changes)
    return {"status": "updated", "id": written.id.hex} | notices(written)


def delete(principal: Principal, one: OneMemory) -> Json:
    memory = editing.forget_memory(principal, one.wanted, strict=True)
    status = "deleted" if memory.status == Status.FORGOTTEN else "awaiting_review"
    return {"status": status, "id": memory.id.hex}


def restore(principal: Principal, one: OneMemory) -> Json:
    memory = editing.restore_memory(principal, one.wanted, strict=True)
    return {"status": "restored", "id": memory.id.hex}


def archive_now(principal: Principal, _: NoArguments) -> Json:
    done = on_demand.age(principal)
    return {
        "status": "archived",
        "count": done["archived"],
        **({"message": on_demand.DEFERRED} if done["deferred"] else {}),
        "archive_after_days": None,
        "scoring": f"Strength under {curve.FADED}. It fades by kind, and use renews it.",
    }


def _save(principal: Principal, text: str, labels: Labels) -> Written:
    return remember_labelled(principal, NewMemory.parse({"text": text} | labels.as_fields()))


def _warning(verdict: str, written: Memory, existing: Memory) -> Json:
    return {
        verdict: True,
        "existing_id": existing.id.hex,
        "existing_content": existing.text[:PREVIEW_CHARS],
        "similarity": similarity(written.text, existing.text),
    }
