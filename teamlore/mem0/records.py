"""Our records in Mem0's shapes."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import uuid5

from django.http import HttpRequest

from memory.dialects.mem0.owners import NO_USER, SCOPES
from memory.dialects.mem0.reading import Paging
from memory.models import Status
from memory.reading.records import Memory
from memory.reading.timeline import History
from memory.text.fields import SCOPE

Record = dict[str, Any]

FIELDS = (
    *("id", "memory", "hash", "user_id", *SCOPES, "session_id", "metadata", "categories"),
    *("created_at", "updated_at", "expiration_date", "score"),
)


def record(memory: Memory) -> Record:
    return {
        "id": memory.id,
        "memory": memory.text,
        "hash": hashlib.md5(memory.text.encode(), usedforsecurity=False).hexdigest(),
        **_owners(memory),
        "metadata": _own(memory.metadata),
        "categories": memory.tags,
        "created_at": memory.occurred_at,
        "updated_at": memory.updated_at if memory.version > 1 else memory.occurred_at,
        "expiration_date": memory.expires_at and memory.expires_at.date(),
    }


def added(memory_id: object, text: str) -> Record:
    return {"id": memory_id, "event": "ADD", "memory": text, "data": {"memory": text}}


def history(memory: Memory, past: History) -> list[Record]:
    """Oldest first."""
    versions = past.versions[::-1]
    contents = [*(one.content for one in versions), memory.model_dump()]
    times = [memory.recorded_at, *(one.replaced_at for one in versions)]
    texts = [None, *(one["text"] for one in contents)]
    steps: list[tuple[str, str | None, str | None, datetime, Record]] = [
        ("UPDATE" if old else "ADD", old, new, at, content)
        for old, new, at, content in zip(texts, texts[1:], times, contents, strict=False)
    ]
    if memory.status == Status.FORGOTTEN and memory.retired_at:
        steps.append(("DELETE", memory.text, None, memory.retired_at, contents[-1]))
    return [
        {
            "id": uuid5(memory.id, str(number)),
            "memory_id": memory.id,
            "event": event,
            "old_memory": old,
            "new_memory": new,
            "input": [],
            **_owners(memory),
            "metadata": _own(content["metadata"]),
            "categories": content["tags"],
            "created_at": at,
            "updated_at": at,
        }
        for number, (event, old, new, at, content) in enumerate(steps)
    ]


def page(request: HttpRequest, paging: Paging, count: int, results: Sequence[object]) -> Record:
    def link(number: int) -> str:
        return request.build_absolute_uri(f"?page={number}&page_size={paging.page_size}")

    return {
        "count": count,
        "next": link(paging.page + 1) if paging.span.stop < count else None,
        "previous": link(paging.page - 1) if paging.page > 1 else None,
        "results": results,
    }


def _owners(memory: Memory) -> Record:
    """Mem0 calls a run a session in some answers."""
    named = {name: memory.metadata.get(SCOPE + name) for name in SCOPES}
    user = None if memory.subject == NO_USER else memory.subject
    return {"user_id": user, **named, "session_id": named["run_id"]}


def _own(metadata: Record) -> Record | None:
    return {name: value for name, value in metadata.items() if not name.startswith(SCOPE)} or None
