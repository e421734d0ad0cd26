"""Ontologies, epochs and the passages that evidence is from."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field

from accounts.base.errors import NotFound
from accounts.base.inputs import EndInstant, Input, Instant
from accounts.principal import Principal, signature
from memory.dialects import contributions
from memory.graph import concepts
from memory.reading import wording
from memory.reading.listing import get_memory
from memory.text import fields
from teamlore.mcp.arguments import NoArguments
from teamlore.mcp.kappa.records import CHUNK, DEFAULT_FILENAME, as_data, count, inline, page

_MAX_NUMBER = 2**31 - 1


class OneOntology(Input):
    ontology_name: fields.Name


class Epochs(Input):
    kind: Literal["ingestion", "reasoning", "annealing", "edit"] | None = Field(
        None, description="Here every epoch is an ingestion."
    )
    since: Instant | None = None
    until: EndInstant | None = None
    actor: fields.Name | None = None
    cursor: Annotated[int, *count(0, _MAX_NUMBER)] | None = None
    limit: Annotated[int, *count(50, 500)] = 50


class OneSource(Input):
    source_id: fields.Name


def ontologies(principal: Principal, _: NoArguments) -> str:
    found = concepts.list_ontologies(principal).results
    chunks = contributions.chunks_by_ontology(principal)
    return page(
        [
            "# Ontologies",
            f"**Total:** {len(found)}\n",
            _row("Ontology", "Concepts", "Sources", "Lifecycle", "Epoch"),
            _row(*["---"] * 5),
            *(_row(o.name, o.concepts, chunks.get(o.name, 0), "active", o.epoch) for o in found),
        ]
    )


def ontology(principal: Principal, one: OneOntology) -> str:
    found = contributions.get_ontology(principal, one.ontology_name)
    return page(
        [
            f"# Ontology: {found.name}\n",
            _row("Property", "Value"),
            _row("---", "---"),
            _row("Lifecycle", "active"),
            _row("Epoch", found.epoch),
            "\n## Statistics",
            f"- Concepts: {found.concepts}",
            f"- Sources: {found.chunks}",
            f"- Files: {found.files}",
            f"- Instances: {found.quotes}",
            f"- Relationships: {found.links}",
            f"\n## Files ({found.files})",
            *(f"- {inline(name or DEFAULT_FILENAME)}" for name in found.latest_files),
        ]
    )


def epochs(principal: Principal, request: Epochs) -> str:
    listing = contributions.EpochListing(
        since=request.since, until=request.until, actor=request.actor, below=request.cursor
    )
    wanted = request.limit + 1 if request.kind in (None, "ingestion") else 0
    found = contributions.list_epochs(principal, listing, wanted)
    shown = found[: request.limit]
    return page(
        [
            f"# Graph Epochs (page of {len(shown)}, limit {request.limit})",
            *(
                f"- **{one.number}** ingestion, {one.at.isoformat(timespec='seconds')}, "
                f"{inline(one.actor)} [{inline(one.ontology)}]"
                for one in shown
            ),
            *([f"\nMore remain: cursor={shown[-1].number}"] if found != shown else []),
        ]
    )


def source(principal: Principal, one: OneSource) -> str:
    origin, _, number = one.source_id.partition(CHUNK)
    try:
        origin_id, paragraph = UUID(origin), min(int(number or 1), _MAX_NUMBER)
    except ValueError:
        raise NotFound("There is no source with this id.", field="source_id") from None
    if number:
        passage = contributions.get_passage(principal, origin_id, paragraph - 1)
        document, text = passage.ontology, passage.text
    else:
        memory = get_memory(principal, origin_id)
        document, text = signature(memory.client, memory.author), wording.headed(memory)
    heading = f"# Source: {one.source_id}"
    return page([heading, f"Document: {inline(document)}", f"Paragraph: {paragraph}\n", text])


def _row(*cells: object) -> str:
    return f"| {' | '.join(as_data(str(cell), 256) for cell in cells)} |"
