"""The path of every write: check, redact, encode, compare, store, record.

`accounts.base.locks` has the order of its locks.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from uuid import UUID

from accounts.base import sql
from accounts.base.errors import ServiceError
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from memory import access
from memory.access import namespaces, quota
from memory.changes import pairs, proposing
from memory.changes.history import IMPORTED, Change
from memory.graph import queue
from memory.kinds import Kind
from memory.models import LIVE, Origin, Status
from memory.search import index
from memory.writing import duplicates, repeating, sessions
from memory.writing.drafts import Draft, encoded, prepare
from memory.writing.inputs import NewMemory
from memory.writing.ways import SAID, Found, Imported, Said, Way

_QUICKLY_ENCODED = 2000  # Characters.


def draft_all(principal: Principal, news: Sequence[NewMemory], field: str = "") -> list[Draft]:
    """Check, redact and encode, with no transaction open. `field` names a draft in errors."""
    principal.require(Scope.WRITE, "save a memory")
    if sum(len(new.text) for new in news) > _QUICKLY_ENCODED:
        _check_destinations(principal, news, field)
    return [prepare(principal, new, wait=len(news) > 1) for new in news]


def save(principal: Principal, drafts: Sequence[Draft], way: Way = SAID, field: str = "") -> UUID:
    """Compare, store and record, in the team's open transaction. Returns the change."""
    change = Change(principal, "created", way.change_id)
    _place(principal, drafts, way, field)
    duplicates.merge(principal, drafts, way)
    if isinstance(way, Imported) and way.dry_run:
        return change.id

    created = [draft for draft in drafts if draft.created]
    quota.require_room(principal.team_id, len(created))
    _join_sessions(principal, created)
    with encoded(drafts) as batches:
        for numbers in batches:
            new = [drafts[number] for number in numbers if drafts[number].created]
            _store(new, way)
            _record(change, new)
            for number in numbers:
                with _naming(field.format(number)):
                    _supersede(change, drafts[number])
                    repeating.repeat(change, drafts[number], way)
            change.flush()
            _flag_neighbours(new, way)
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


def _place(principal: Principal, drafts: Sequence[Draft], way: Way, field: str) -> None:
    if isinstance(way, Imported):  # It refuses single rows, and goes on.
        return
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
        if isinstance(way, Found):
            draft.engram.origin, draft.engram.unconfirmed = Origin.EXTRACTED, True
            draft.engram.document_id = way.document_id


def _address(new: NewMemory) -> tuple[str, str]:
    return new.namespace or "", new.subject or ""


def _join_sessions(principal: Principal, drafts: Sequence[Draft]) -> None:
    by_session = defaultdict(list)
    for draft in drafts:
        if draft.new.session:
            by_session[draft.engram.namespace_id, draft.new.session].append(draft.engram)
    for (namespace_id, key), engrams in sorted(by_session.items(), key=lambda item: item[0]):
        sessions.join(principal, namespace_id, key, engrams)


def _store(drafts: Sequence[Draft], way: Way) -> None:
    """With its postings and vectors, so that a memory can be recalled as soon as it commits."""
    if not drafts:
        return
    engrams = [draft.engram for draft in drafts]
    sql.insert(engrams)
    index.add([(draft.engram, draft.passages) for draft in drafts])
    # A document's concepts come from the document itself, and an import is linked when it ends.
    if isinstance(way, Said) or (isinstance(way, Found) and not way.document_id):
        queue.link_later(engrams)


def _record(change: Change, drafts: Sequence[Draft]) -> None:
    sql.insert([event for draft in drafts for event in draft.past])
    for draft in drafts:
        change.note(draft.engram, action=IMPORTED if draft.is_restored else None)
    change.flush()


def _flag_neighbours(drafts: Sequence[Draft], way: Way) -> None:
    """Conflicts and rewordings go to a person."""
    if isinstance(way, Imported) and not way.flags_neighbours:
        return
    for draft in drafts:
        engram = draft.engram
        if engram.kind != Kind.EPISODE and engram.status in LIVE and not draft.is_restored:
            near = pairs.compare(engram, draft.passages[0].vector, only_older=True)
            pairs.raise_flags(engram, near)
            draft.conflicts, draft.similar = near.conflicts, near.similar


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
