"""What the rows of one step share: their sender, their namespaces, and the rows before them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar
from uuid import UUID

from django.db.models import Model

from accounts.base import sql
from accounts.base.errors import Forbidden
from accounts.models import Team
from accounts.principal import Scope
from ingest.interchange.records import Record
from ingest.models import Import, ImportRow, Outcome
from memory.access import namespaces
from memory.models import Namespace
from memory.text.terms import term_id

R = TypeVar("R", bound=Record)
Rows = Sequence[tuple[ImportRow, R]]
Refs = Iterable[int | None]

THERE_ALREADY = "It is there already."
NOT_NEW = "What it belongs to was not created by this import."
_NO_NAMESPACE = 0

_EARLIER = """
    SELECT wanted.ref, r.* FROM unnest(%s::bigint[]) wanted(ref), LATERAL (
        SELECT outcome = 'created', target_id, concept_id FROM ingest_importrow
        WHERE owner_id = %s AND ref = wanted.ref
        AND type || '' = %s AND outcome || '' IN ('created', 'skipped') ORDER BY item LIMIT 1
    ) r
"""
_KEEP = """
    SELECT kept.id FROM unnest(%s::bigint[]) wanted(id),
    LATERAL (SELECT id FROM {table} WHERE id = wanted.id FOR KEY SHARE) kept
"""


class Earlier(NamedTuple):
    is_new: bool = False
    id: int | None = None
    concept_id: UUID | None = None


class Known(dict[int | None, Earlier]):
    def __missing__(self, ref: int | None) -> Earlier:
        return Earlier()


class Step:
    def __init__(self, imported: Import) -> None:
        self.imported, self.dry_run, self.team_id = imported, imported.dry_run, imported.team_id
        self.document = imported.job.document
        self.change_id = self.document.uuid if imported.sync else None
        """A sync is one change, and is undone as one."""
        allowed = imported.allowed_namespaces
        writer = self.document.as_writer()
        self.sender = replace(
            writer,
            scopes=frozenset(Scope) if imported.as_admin else writer.scopes,
            email=self.document.user.email if self.document.user else "",
            allowed_namespaces=None if allowed is None else frozenset(allowed),
        )

    def placed(self, rows: Rows[R]) -> list[tuple[ImportRow, R, namespaces.Space]]:
        """Each row with its namespace. Those that the sender may not write to are refused."""
        addressed = [
            (row, one, (row.namespace, getattr(one, "subject", None) or "")) for row, one in rows
        ]
        spaces: dict[tuple[str, str], namespaces.Space] = {}
        refusals: dict[tuple[str, str], str] = {}
        # In the order of names, so that two writers that make the same namespaces cannot deadlock.
        for address in sorted({address for _, _, address in addressed}):
            try:
                spaces[address] = self.space(*address)
            except Forbidden as error:
                refusals[address] = str(error)
        for row, _, address in addressed:
            if address in refusals:
                row.settle(Outcome.REFUSED, refusals[address])
        return [(row, one, spaces[address]) for row, one, address in addressed if address in spaces]

    def space(self, name: str, subject: str = "") -> namespaces.Space:
        sender = self.sender.about(subject or None)
        if not self.dry_run:
            return namespaces.writable(sender, name)
        found = namespaces.readable(sender.alone(), [name], field="namespace")
        unmade = namespaces.Space(_NO_NAMESPACE, name, [], Namespace.Review.OPEN, sender.subject)
        return found[0] if found else unmade

    def has_authority(self, space: namespaces.Space) -> bool:
        """Whether the sender could pin, approve and set policy there by hand."""
        return self.imported.as_admin or space.is_personal

    def must_wait(self, space: namespaces.Space) -> bool:
        return space.is_reviewed_first and not self.has_authority(space)

    def earlier(self, row_type: str, refs: Refs) -> Known:
        """What became of the records of this type that the file gave these ids."""
        wanted = {ref for ref in refs if ref is not None}
        rows = (
            sql.fetch(_EARLIER, [sql.array(wanted), self.imported.pk, row_type]) if wanted else []
        )
        return Known({ref: Earlier(*rest) for ref, *rest in rows})

    def present(self, model: type[Model], row_type: str, refs: Refs) -> dict[int | None, int]:
        """The ids that they have here, whether this import created or found them."""
        return _still_there(model, self.earlier(row_type, refs))

    def created(self, model: type[Model], row_type: str, refs: Refs) -> dict[int | None, int]:
        """The ids of those that this import created, which in a dry run are all 0."""
        new = {ref: one for ref, one in self.earlier(row_type, refs).items() if one.is_new}
        return dict.fromkeys(new, 0) if self.dry_run else _still_there(model, new)

    def reach_epoch(self, epochs: Iterable[int | None]) -> None:
        """Imported concepts keep their epochs, so the team's next must come after them."""
        if not self.dry_run and (latest := max(filter(None, epochs), default=0)):
            Team.objects.filter(id=self.team_id, epoch__lt=latest).update(epoch=latest)

    def attribution(self, by: str | None) -> dict[str, Any]:
        """A file cannot put words in a teammate's mouth: other authors are only a client's name."""
        sender = self.sender
        if by is None:
            return sender.attribution
        client = by.removesuffix(f" ({sender.email})")
        user_id = sender.user_id if client != by else None
        return sender.attribution | {"user_id": user_id, "client": client[:255]}

    def actor(self, by: str | None, own: bool, space: namespaces.Space | None = None) -> str:
        """When an admin moves a team, others' sessions and drafts do not become the admin's."""
        if own or not self.imported.as_admin or (space and space.is_private):
            return self.sender.actor
        return f"import:{term_id(by or '')}"


def _still_there(model: type[Model], earlier: dict[int | None, Earlier]) -> dict[int | None, int]:
    """Some may have been purged since. The rest cannot be until this step commits."""
    ids = {ref: one.id for ref, one in earlier.items() if one.id}
    query = _KEEP.format(table=model._meta.db_table)
    kept = {row[0] for row in sql.fetch(query, [sql.array(ids.values())])} if ids else set()
    return {ref: one for ref, one in ids.items() if one in kept}
