"""Store what ties imported memories together: successions, derivations and flags."""

from typing import Any

from ingest.importing.storing.step import NOT_NEW, Rows, Step
from ingest.interchange.records import FlagRecord, LinkRecord
from ingest.models import Outcome
from memory.models import Derivation, Engram, Flag, Status


def store_links(step: Step, rows: Rows[LinkRecord]) -> None:
    new = step.created(Engram, "memory", (link.memory for _, link in rows))
    others = step.present(Engram, "memory", (link.other for _, link in rows))
    for row, link in rows:
        if link.memory not in new or link.memory == link.other:
            row.settle(Outcome.SKIPPED, NOT_NEW)
        elif step.dry_run:
            row.settle(Outcome.CREATED)
        elif link.other not in others:
            row.settle(Outcome.SKIPPED, "The other memory was not imported.")
        else:
            _link(step, link, new[link.memory], others[link.other])
            row.settle(Outcome.CREATED)


def _link(step: Step, link: LinkRecord, engram_id: int, other_id: int) -> None:
    if link.relation == "superseded_by":
        retired = Engram.objects.filter(id=engram_id).exclude(status=Status.ACTIVE)
        retired.update(superseded_by_id=other_id)
    else:
        Derivation.objects.get_or_create(
            team_id=step.team_id, engram_id=engram_id, source_id=other_id
        )


def store_flags(step: Step, rows: Rows[FlagRecord]) -> None:
    """Only between this import's own memories, so that a file casts no doubt on any other."""
    new = step.created(Engram, "memory", (ref for _, f in rows for ref in (f.memory, f.other)))
    flags = []
    for row, flag in rows:
        if flag.memory not in new or (flag.other is not None and flag.other not in new):
            row.settle(Outcome.SKIPPED, NOT_NEW)
            continue
        row.settle(Outcome.CREATED)
        flags.append(
            Flag(
                **step.attribution(flag.by),
                engram_id=new[flag.memory],
                other_id=new.get(flag.other),
                reason=flag.reason,
                details=_details(step, flag),
                raised_at=flag.raised_at,
                settled_at=flag.settled_at,
            )
        )
    if not step.dry_run:
        Flag.objects.bulk_create(flags)


def _details(step: Step, flag: FlagRecord) -> dict[str, Any]:
    if flag.proposal is None:
        return flag.model_dump(include={"files", "waits"}, exclude_defaults=True)
    proposal = flag.proposal
    details = {"action": proposal.action, "actor": step.actor(flag.by, proposal.own)}
    if proposal.action == "edit":
        return details | {"version": proposal.version, "content": proposal.checked_content()}
    return details
