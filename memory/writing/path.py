"""The path of every write: check, redact, encode, compare, store, record.

`accounts.base.locks` has the order of its locks.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import UUID

from accounts.base.errors import ServiceError
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from memory import access
from memory.access import namespaces, quota
from memory.changes import proposing
from memory.changes.history import Change
from memory.graph import queue
from memory.models import Origin, Status
from memory.writing import duplicates, repeating, sessions, storing
from memory.writing.drafts import Draft, prepare
from memory.writing.inputs import NewMemory

_QUICKLY_ENCODED = 2000  # Characters.


@dataclass(frozen=True)
class Found:
    """Says that a worker found the memories, and in which document, if any."""

    document_id: int | None = None
    change_id: UUID | None = None
    """A change that they are part of, and are undone with."""


def draft_all(principal: Principal, news: Sequence[NewMemory], field: str = "") -> list[Draft]:
    """Check, redact and encode, with no transaction open. `field` names a draft in errors."""
    principal.require(Scope.WRITE, "save a memory")
    if sum(len(new.text) for new in news) > _QUICKLY_ENCODED:
        _check_destinations(principal, news, field)
    return [prepare(principal, new, wait=len(news) > 1) for new in news]


def save(
    principal: Principal, drafts: Sequence[Draft], found: Found | None = None, field: str = ""
) -> UUID:
    """Compare, store and record, in the team's open transaction. Returns the change."""
    _place(principal, drafts, field)
    duplicates.merge(principal, drafts, automatic=found is not None)
    created = [draft for draft in drafts if draft.created]

    quota.require_room(principal.team_id, len(created))
    _join_sessions(principal, created)
    _store(created, found)

    with Change(principal, "created", found.change_id if found else None) as change:
        for draft in created:
            change.note(draft.engram)
        change.flush()
        for number, draft in enumerate(drafts):
            with _naming(field.format(number)):
                _supersede(change, draft)
                if not (draft.created or draft.suppressed):
                    repeating.repeat(change, draft, is_meant=found is None)
    for draft in created:
        near = storing.flag_neighbours(draft.engram, draft.passages)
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
    spaces: dict[tuple[str, str], namespaces.Space] = {}
    # In the order of names, so that two batches which make the same namespaces cannot deadlock.
    for number, draft in sorted(enumerate(drafts), key=lambda pair: _address(pair[1].new)):
        with _naming(field.format(number)):
            if (address := _address(draft.new)) not in spaces:
                writer = principal.about(draft.new.subject)
                spaces[address] = namespaces.writable(writer, draft.new.namespace)
            space = spaces[address]
            if draft.new.pinned:
                access.require_pinning(principal, space, "pin a memory for the team", "pinned")
        draft.engram.namespace_id = space.id
        if space.is_reviewed_first:
            draft.engram.status, draft.engram.held = Status.PENDING, True


def _address(new: NewMemory) -> tuple[str, str]:
    return new.namespace or "", new.subject or ""


def _join_sessions(principal: Principal, drafts: Sequence[Draft]) -> None:
    by_session = defaultdict(list)
    for draft in drafts:
        if draft.new.session:
            by_session[draft.engram.namespace_id, draft.new.session].append(draft.engram)
    for (namespace_id, key), engrams in sorted(by_session.items(), key=lambda item: item[0]):
        sessions.join(principal, namespace_id, key, engrams)


def _store(drafts: Sequence[Draft], found: Found | None) -> None:
    engrams = [draft.engram for draft in drafts]
    if found:
        for engram in engrams:
            engram.origin, engram.unconfirmed = Origin.EXTRACTED, True
            engram.document_id = found.document_id
    storing.insert([(draft.engram, draft.passages) for draft in drafts])
    if not (found and found.document_id):  # A document's concepts come from the document itself.
        queue.link_later(engrams)


def _supersede(change: Change, draft: Draft) -> None:
    if draft.new.supersedes:
        writer = change.principal.about(draft.new.subject)
        replaced = access.lock(writer, draft.new.supersedes, field="supersedes")
        proposing.supersede(change, replaced, draft.engram, field="supersedes")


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
