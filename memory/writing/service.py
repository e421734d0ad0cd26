from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from accounts.base import sql
from accounts.base.errors import ServiceError
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from memory import access
from memory.access import namespaces, quota
from memory.changes import pairs, proposing
from memory.changes.history import Change
from memory.graph import queue
from memory.kinds import Kind
from memory.models import Engram, Origin, Status
from memory.reading import records
from memory.reading.records import Memory
from memory.search import index
from memory.strength import reinforcement, uses
from memory.text.fields import MAX_CUES, MAX_TAGS
from memory.text.redaction import Redaction
from memory.writing import duplicates, sessions
from memory.writing.drafts import Draft, prepare
from memory.writing.inputs import NewBatch, NewMemory

_QUICKLY_ENCODED = 2000  # Characters.


class Written(Memory):
    outcome: Literal["created", "duplicate"]
    conflicts: list[Memory] = Field(description="Stored memories that seem to say otherwise.")
    similar: list[Memory] = Field(description="Stored memories that seem to say the same.")
    redactions: list[Redaction] = Field(description="Secrets that were removed before storing.")


class WrittenBatch(BaseModel):
    results: list[Written]


@dataclass(frozen=True)
class Found:
    """Says that a worker found the memories, and in which document, if any."""

    document_id: int | None = None
    change_id: UUID | None = None
    """A change that they are part of, and are undone with."""


def remember(principal: Principal, new: NewMemory) -> Written:
    return _remember(principal, [new], field="")[0]


def remember_batch(principal: Principal, batch: NewBatch) -> WrittenBatch:
    return WrittenBatch(results=_remember(principal, batch.memories, field="memories[{}]"))


def _remember(principal: Principal, news: Sequence[NewMemory], field: str) -> list[Written]:
    principal.require(Scope.WRITE, "save a memory")
    if sum(len(new.text) for new in news) > _QUICKLY_ENCODED:
        _check_destinations(principal, news, field)
    drafts = [prepare(principal, new, wait=len(news) > 1) for new in news]
    with enter_team(principal.team_id):
        save(principal, drafts, field=field)
        return _answers(principal, drafts)


def save(
    principal: Principal, drafts: Sequence[Draft], found: Found | None = None, field: str = ""
) -> UUID:
    """Store and index drafts in the team's open transaction. `field` names a draft in errors."""
    _place(principal, drafts, field)
    duplicates.merge(principal, drafts, automatic=found is not None)
    created = [draft for draft in drafts if draft.created]
    quota.require_room(principal.team_id, len(created))
    _join_sessions(principal, created)
    with Change(principal, "created", found.change_id if found else None) as change:
        _insert(change, created, found)
        for number, draft in enumerate(drafts):
            with _naming(field.format(number)):
                _supersede(change, draft)
                if not (draft.created or draft.suppressed):
                    _repeat(change, draft, is_meant=found is None)
    for draft in created:
        if draft.engram.kind != Kind.EPISODE:
            near = pairs.compare(draft.engram, draft.passages[0].vector, only_older=True)
            pairs.raise_flags(draft.engram, near)
            draft.conflicts, draft.similar = near.conflicts, near.similar
    return change.id


def _check_destinations(principal: Principal, news: Sequence[NewMemory], field: str) -> None:
    """So that a refusal does not come only after seconds of encoding."""
    first_use = {new.namespace: number for number, new in reversed(list(enumerate(news)))}
    with enter_team(principal.team_id):
        for name, number in first_use.items():
            with _naming(field.format(number)):
                namespaces.readable(
                    principal, [namespaces.destination(principal, name)], field="namespace"
                )


def _place(principal: Principal, drafts: Sequence[Draft], field: str) -> None:
    spaces: dict[str | None, namespaces.Space] = {}
    # In the order of names, so that two batches which make the same namespaces cannot deadlock.
    for number, draft in sorted(enumerate(drafts), key=lambda pair: pair[1].new.namespace or ""):
        with _naming(field.format(number)):
            name = draft.new.namespace
            space = spaces[name] = spaces.get(name) or namespaces.writable(principal, name)
            if draft.new.pinned:
                access.require_pinning(principal, space, "pin a memory for the team", "pinned")
        draft.engram.namespace_id = space.id
        if space.is_reviewed_first:
            draft.engram.status, draft.engram.held = Status.PENDING, True


def _join_sessions(principal: Principal, drafts: Sequence[Draft]) -> None:
    by_session = defaultdict(list)
    for draft in drafts:
        if draft.new.session:
            by_session[draft.engram.namespace_id, draft.new.session].append(draft.engram)
    for (namespace_id, key), engrams in sorted(by_session.items(), key=lambda item: item[0]):
        join_session(principal, namespace_id, key, engrams)


def join_session(principal: Principal, namespace_id: int, key: str, engrams: list[Engram]) -> None:
    session_id, positions = sessions.extend(principal, namespace_id, key, len(engrams))
    for engram, position in zip(engrams, positions, strict=True):
        engram.session_id, engram.position = session_id, position


def _insert(change: Change, drafts: Sequence[Draft], found: Found | None) -> None:
    engrams = [draft.engram for draft in drafts]
    if not engrams:
        return
    for engram in engrams:
        if found:
            engram.origin, engram.unconfirmed = Origin.EXTRACTED, True
            engram.document_id = found.document_id
        change.note(engram)
    sql.insert(engrams)
    change.flush()
    if not (found and found.document_id):  # A document's concepts come from the document itself.
        queue.link_later(engrams)
    index.add([(draft.engram, draft.passages) for draft in drafts])


def _supersede(change: Change, draft: Draft) -> None:
    if draft.new.supersedes:
        replaced = access.lock(change.principal, draft.new.supersedes, field="supersedes")
        proposing.supersede(change, replaced, draft.engram, field="supersedes")


def _repeat(change: Change, draft: Draft, *, is_meant: bool) -> None:
    """Saying a thing again may strengthen it, brings it back from the archive, and may pin it."""
    if reinforcement.relearn(change.principal, draft.engram, draft.new.session):
        change.confirm([draft.engram])
    is_adopted = is_meant and draft.engram.origin == Origin.EXTRACTED
    if is_adopted and (
        draft.new.pinned or not uses.was_just_served(change.principal, draft.engram)
    ):
        change.set_state([draft.engram], "confirmed", origin=Origin.SAVED, unconfirmed=False)
    if draft.engram.status == Status.ARCHIVED:
        change.set_state([draft.engram], "restored", status=draft.engram.live_status)
    if draft.new.pinned:
        change.set_state([draft.engram], "pinned", pinned=True)
    if is_meant and (additions := _additions(draft)):
        engram = access.find(change.principal, draft.engram.uuid, lock=True)
        if (
            not engram.pinned
            or engram.namespace.is_private
            or Scope.ADMIN in change.principal.scopes
        ):
            proposing.edit(change, engram, additions)


def _additions(draft: Draft) -> dict[str, Any]:
    """A repeat's new tags, cues and later expiry are kept, or its writer could not find it."""
    stored, new = draft.engram, draft.new
    additions: dict[str, Any] = {}
    if (tags := list(dict.fromkeys([*stored.tags, *new.tags]))[:MAX_TAGS]) != stored.tags:
        additions["tags"] = tags
    if (cues := list(dict.fromkeys([*stored.cues, *new.cues]))[:MAX_CUES]) != stored.cues:
        additions["cues"] = cues
    if stored.expires_at and new.expires_at and new.expires_at > stored.expires_at:
        additions["expires_at"] = new.expires_at
    return additions


def _answers(principal: Principal, drafts: Sequence[Draft]) -> list[Written]:
    ids = {one for draft in drafts for one in (draft.engram.id, *draft.conflicts, *draft.similar)}
    fields = records.load_fields(principal, list(ids))
    return [
        Written(
            **fields[draft.engram.id],
            outcome="created" if draft.created else "duplicate",
            conflicts=[Memory(**fields[other]) for other in draft.conflicts if other in fields],
            similar=[Memory(**fields[other]) for other in draft.similar if other in fields],
            redactions=draft.redactions,
        )
        for draft in drafts
    ]


@contextmanager
def _naming(item: str) -> Iterator[None]:
    """Say which item of a batch a refusal is about."""
    try:
        yield
    except ServiceError as error:
        if not item or not error.problems:
            raise
        [problem] = error.problems
        raise type(error)(problem.message, field=f"{item}.{problem.field}") from None
