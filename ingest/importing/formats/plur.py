"""PLUR's `engrams.yaml` and `episodes.yaml`."""

import re
from typing import Any

from accounts.namespace_names import DEFAULT
from ingest.importing.formats.entries import (
    Entry,
    Reading,
    keyword,
    part,
    ref,
    refused,
    several,
    share,
    succession,
    the_rest,
)
from memory.kinds import Kind
from memory.models import Status

_KINDS = {
    "behavioral": Kind.CONVENTION,
    "terminological": Kind.TERMINOLOGY,
    "procedural": Kind.PROCEDURE,
    "architectural": Kind.DECISION,
}
_TELLING_TAGS = (Kind.CORRECTION, Kind.PREFERENCE, Kind.GOTCHA)
_STATUSES = {
    "active": Status.ACTIVE,
    "dormant": Status.ARCHIVED,
    "retired": Status.FORGOTTEN,
    "candidate": Status.PENDING,
}
_SHARED = ("group:", "space:", "team:", "org:")


def is_engram(record: dict[str, Any]) -> bool:
    has_id = str(record.get("id")).startswith(("ENG-", "ABS-", "META-"))
    return has_id or {"statement", "scope"} <= record.keys()


def is_episode(record: dict[str, Any]) -> bool:
    return str(record.get("id")).startswith("EP-") or {"summary", "timestamp"} <= record.keys()


def engram(line: int, record: dict[str, Any], reading: Reading) -> list[Entry]:
    status = _STATUSES.get(keyword(record.get("status", "active")))
    if status is None:
        return [refused(line, f"status: Use one of {', '.join(_STATUSES)}.")]
    if status == Status.ACTIVE and keyword(record.get("commitment")) == "draft":
        status = Status.PENDING
    tags = list(map(str, several(record.pop("tags", None))))
    temporal, successors = part(record, "temporal"), _successors(record)
    fields = {
        "id": ref(record.get("id")),
        "text": record.pop("statement", None),
        "namespace": _namespace(str(record.get("scope", "global")), reading),
        "kind": _kind(keyword(record.get("type")), tags),
        "entity": ref(record.get("domain")),
        "tags": tags,
        "source": ref(record.pop("source", None)),
        "pinned": record.pop("pinned", None),
        "status": Status.SUPERSEDED if successors else status,
        "strength": share(part(record, "activation").get("retrieval_strength")),
        "recorded_at": temporal.get("learned_at") or _day_in(str(record.get("id"))),
        "expires_at": temporal.get("valid_until"),
        "metadata": the_rest(record),
    }
    links = [succession(line, fields["id"], one) for one in successors[:1] if fields["id"]]
    return [Entry(line, fields), *links]


def episode(line: int, record: dict[str, Any]) -> Entry:
    fields = {
        "text": record.pop("summary", None),
        "kind": Kind.EPISODE,
        "tags": list(map(str, several(record.pop("tags", None)))),
        "recorded_at": record.pop("timestamp", None),
        "session_key": ref(record.pop("session_id", None)),
    }
    return Entry(line, fields | {"metadata": the_rest(record)})


def _kind(engram_type: str, tags: list[str]) -> Kind | None:
    told = (Kind(tag) for tag in tags if tag in _TELLING_TAGS and engram_type == "behavioral")
    return next(told, _KINDS.get(engram_type))


def _successors(record: dict[str, Any]) -> list[Any]:
    return several(part(record, "relations").get("superseded_by"))


def _namespace(scope: str, reading: Reading) -> str:
    scope = scope.strip().lower()
    if scope.startswith("project:"):
        return scope.removeprefix("project:")
    is_shared = scope == "public" or scope.startswith(_SHARED)
    return DEFAULT if is_shared else reading.personal_namespace


def _day_in(engram_id: str) -> str | None:
    found = re.search(r"-(20\d\d)-([01]\d)-?([0-3]\d)-\d+$", engram_id)
    return "-".join(found.groups()) if found else None
