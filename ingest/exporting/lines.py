"""JSON Lines with everything in it. `ingest.interchange.records` defines the lines."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from typing import Any
from uuid import NAMESPACE_OID, UUID, uuid5

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from pydantic_core import to_json

from accounts.models import Attributed, User
from accounts.principal import signature
from ingest.exporting.layout import Layout, Section
from ingest.interchange import records
from ingest.interchange.reach import Reach
from ingest.interchange.records import DEFAULT_POLICY, DOCUMENT_FIELDS, SESSION_FIELDS
from memory.changes.history import CONTENT_FIELDS, IMPORTED, content_in, typed
from memory.models import (
    ActiveDay,
    Chunk,
    Document,
    Edge,
    Engram,
    Event,
    Flag,
    Mention,
    Namespace,
    Reinforcement,
    Session,
    Version,
)
from memory.strength import curve

Lines = Iterator[dict[str, Any]]

# JSON allows these as they are, but many programs take them for the end of a line.
_LINE_ENDS = {"\x85": "\\u0085", "\u2028": "\\u2028", "\u2029": "\\u2029"}


def layout(_: Reach) -> Layout:
    header = {"type": "header", "format": records.FORMAT, "version": records.VERSION}
    sections = [
        Section(_used_namespaces, _as("namespace", _namespaces), order=["name"]),
        Section(Reach.sessions, _as("session", _sessions)),
        Section(
            lambda r: r.documents().select_related("job"), _as("document", _documents), page=10
        ),
        Section(lambda r: r.engrams().select_related("strength"), _as("memory", _memories), 200),
        Section(_successions, _as("link", _links("superseded_by"))),
        Section(_derivations, _as("link", _links("derived_from"))),
        Section(_flags_with_ids, _as("flag", _flags)),
        Section(_first_mentions, _as("concept", _concepts)),
        Section(_mentions_with_ids, _as("mention", _mentions)),
        Section(Reach.edges, _as("edge", _edges)),
    ]
    return Layout("application/x-ndjson", "jsonl", _line(header), sections, _line({"type": "end"}))


def _as(name: str, lines: Callable[[Reach, list[Any]], Lines]) -> Callable[[Reach, list[Any]], str]:
    return lambda reach, rows: "".join(_line({"type": name} | one) for one in lines(reach, rows))


def _line(record: dict[str, Any]) -> str:
    line = to_json(record).decode()
    for character, escape in _LINE_ENDS.items():
        line = line.replace(character, escape)
    return line + "\n"


def _take(row: object, *names: str) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}


def _signer(rows: Iterable[Attributed]) -> Callable[[Attributed], str]:
    users = User.objects.filter(id__in={row.user_id for row in rows})
    emails = dict(users.values_list("id", "email"))
    return lambda row: signature(row.client, emails.get(row.user_id or 0))


def _placed(reach: Reach, rows: list[Any]) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each row, with the fields that sessions, documents and memories share."""
    sign = _signer(rows)
    for row in rows:
        place = {"id": row.uuid, "namespace": reach.names[row.namespace_id]}
        if subject := reach.spaces[row.namespace_id].subject:
            place["subject"] = subject
        yield row, place | {"by": sign(row), "own": row.actor == reach.principal.actor}


def _uuids(readable: QuerySet[Any], ids: Iterable[int | None]) -> dict[int | None, UUID]:
    return dict(readable.filter(id__in=set(ids) - {None}).values_list("id", "uuid"))


def _grouped(rows: Iterable[Any], key: str) -> dict[Any, list[Any]]:
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(row, key)].append(row)
    return groups


def _used_namespaces(reach: Reach) -> QuerySet[Namespace]:
    used = ~Q(**DEFAULT_POLICY, aliases=[])
    for rows in (reach.engrams(), reach.documents(), reach.sessions()):
        used |= Q(Exists(rows.filter(namespace=OuterRef("pk"))))
    return reach.namespaces().filter(used)


def _namespaces(reach: Reach, namespaces: list[Namespace]) -> Lines:
    for one in namespaces:
        days = ActiveDay.objects.filter(namespace=one).order_by("day").values_list("day", flat=True)
        settings = {"aliases": one.aliases, "policy": _take(one, *DEFAULT_POLICY)}
        yield {"namespace": one.name, **settings, "active_days": list(days)}


def _sessions(reach: Reach, sessions: list[Session]) -> Lines:
    for session, placed in _placed(reach, sessions):
        yield placed | _take(session, *SESSION_FIELDS)


def _documents(reach: Reach, documents: list[Document]) -> Lines:
    chunks = Chunk.objects.filter(document__in=documents).order_by("number")
    of_document = _grouped(chunks, "document_id")
    sessions = _uuids(reach.sessions(), (one.session_id for one in documents))
    earlier = _uuids(reach.documents(), (one.continues_id for one in documents))
    for document, placed in _placed(reach, documents):
        yield (
            placed
            | _take(document, *DOCUMENT_FIELDS, "approved", "created_at")
            | {
                "session": sessions.get(document.session_id),
                "continues": earlier.get(document.continues_id),
                "chunks_read": _chunks_read(document),
                "digest": document.digest or sha256(document.uuid.bytes).hexdigest(),
                "chunks": [chunk.text for chunk in of_document[document.id]],
            }
        )


def _chunks_read(document: Document) -> int | None:
    """None is all. Its job's record may have been deleted."""
    if job := getattr(document, "job", None):
        return None if job.is_done else job.steps_done
    return None if document.epoch is not None else 0


def _memories(reach: Reach, engrams: list[Engram]) -> Lines:
    sessions = _uuids(reach.sessions(), (one.session_id for one in engrams))
    documents = _uuids(reach.documents(), (one.document_id for one in engrams))
    pasts = _pasts(reach, engrams)
    for engram, placed in _placed(reach, engrams):
        strength = getattr(engram, "strength", None)
        yield (
            placed
            | _take(engram, *CONTENT_FIELDS, "status", "pinned", "reviewed", "held")
            | _take(engram, "origin", "unconfirmed", "standing", "mirror_digest", "place")
            | _take(engram, "recorded_at", "updated_at", "learned_at", "retired_at")
            | {
                "learned_cues": [
                    cue["text"]
                    for cue in engram.learned_cues
                    if cue["actor"] == reach.principal.actor
                ],
                "strength": strength.value if strength else curve.INITIAL,
                "used_on": strength and strength.used_on,
                "examined": bool(strength and strength.examined_version == engram.version),
                "session": sessions.get(engram.session_id),
                "position": engram.position if engram.session_id in sessions else None,
                "document": documents.get(engram.document_id),
            }
            | pasts[engram.id]
        )


def _pasts(reach: Reach, engrams: list[Engram]) -> dict[int, dict[str, Any]]:
    found = Event.objects.filter(
        team_id=reach.principal.team_id, memory__in=[e.uuid for e in engrams]
    )
    events = list(found.exclude(action=IMPORTED).order_by("id"))
    sign, of_memory = _signer(events), _grouped(events, "memory")
    versions = _grouped(Version.objects.filter(engram__in=engrams).order_by("number"), "engram_id")
    gains = _grouped(Reinforcement.objects.filter(engram__in=engrams).order_by("id"), "engram_id")
    return {
        engram.id: {
            "versions": [
                {name: typed(content_in(one)).get(name) for name in CONTENT_FIELDS}
                | _take(one, "replaced_at")
                for one in versions[engram.id]
            ],
            "events": [_event(one) | {"by": sign(one)} for one in of_memory[engram.uuid]],
            "reinforcements": [_take(one, "cause", "day") for one in gains[engram.id]],
        }
        for engram in engrams
    }


def _event(event: Event) -> dict[str, Any]:
    states = {
        side: {name: state[name] for name in records.State.model_fields if name in state}
        for side, state in _take(event, "before", "after").items()
    }
    return _take(event, "change", "action", "at") | {k: v for k, v in states.items() if v}


def _successions(reach: Reach) -> QuerySet[Any]:
    ends = {"memory_uuid": F("uuid"), "other_uuid": F("superseded_by__uuid")}
    return reach.superseded().only("id").annotate(**ends)


def _derivations(reach: Reach) -> QuerySet[Any]:
    return reach.derivations().annotate(memory_uuid=F("engram__uuid"), other_uuid=F("source__uuid"))


def _links(relation: str) -> Callable[[Reach, list[Any]], Lines]:
    return lambda _, links: (
        {"memory": one.memory_uuid, "relation": relation, "other": one.other_uuid} for one in links
    )


def _flags_with_ids(reach: Reach) -> QuerySet[Any]:
    return reach.flags().annotate(memory_uuid=F("engram__uuid"), other_uuid=F("other__uuid"))


def _flags(reach: Reach, flags: list[Any]) -> Lines:
    sign = _signer(flags)
    for flag in flags:
        line = {"memory": flag.memory_uuid, "other": flag.other_uuid, "by": sign(flag)}
        line |= _take(flag, "reason", "raised_at", "settled_at")
        if flag.reason == Flag.Reason.PROPOSED:
            own = flag.details.pop("actor") == reach.principal.actor
            line["proposal"] = flag.details | {"own": own}
        yield line | {"files": flag.details.get("files", []), "waits": "waits" in flag.details}


def _first_mentions(reach: Reach) -> QuerySet[Mention]:
    earlier = reach.mentions().filter(concept=OuterRef("concept"), id__lt=OuterRef("id"))
    return reach.mentions().filter(~Exists(earlier)).only("concept_id", "label")


def _concepts(_: Reach, mentions: list[Mention]) -> Lines:
    return ({"id": one.concept_id, "label": one.label} for one in mentions)


def _mentions_with_ids(reach: Reach) -> QuerySet[Any]:
    owners = {"memory_uuid": F("engram__uuid"), "document_uuid": F("document__uuid")}
    return reach.mentions().annotate(**owners)


def _mentions(_: Reach, mentions: list[Any]) -> Lines:
    for one in mentions:
        owner = {"memory": one.memory_uuid} if one.engram_id else {"document": one.document_uuid}
        meaning = f"{int(one.meaning, 2):0{len(one.meaning) // 4}x}"
        yield (
            {"id": _mention_id(one.id), "concept": one.concept_id, **owner}
            | _take(one, "label", "is_alias", "quotes", "salience", "ontology", "epoch")
            | {"created_at": one.created_at, "model": f"{one.model:x}", "meaning": meaning}
        )


def _edges(_: Reach, edges: list[Edge]) -> Lines:
    for edge in edges:
        ends = {"source": _mention_id(edge.source_id), "target": _mention_id(edge.target_id)}
        yield ends | {"relation": edge.type} | _take(edge, "confidence", "quote")


def _mention_id(number: int) -> UUID:
    return uuid5(NAMESPACE_OID, str(number))
