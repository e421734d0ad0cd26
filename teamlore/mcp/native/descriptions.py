"""Results as short text for the model."""

from collections.abc import Iterator

from ingest.documents.submitting import Submitted
from memory.changes.editing import Edited
from memory.graph.concepts import ConceptDetails, ConceptSummary
from memory.graph.exploring import Exploration
from memory.graph.walking import Subgraph
from memory.models import Status
from memory.reading import wording
from memory.reading.records import Memory
from memory.recall import Recalled, RecallResults
from memory.text.redaction import Redaction
from memory.writing import Written

MAX_ITEM_CHARS = 1200
MAX_QUOTES = 3


def recalled(answer: RecallResults) -> str:
    return answer.message or "\n".join(
        _line(_to_the_point(memory), memory.score) for memory in answer.results
    )


def written(memory: Written) -> str:
    verb = "Saved" if memory.outcome == "created" else "Already known:"
    lines = [f"{verb} {memory.kind} {memory.id} in {memory.namespace} ({memory.status})."]
    if memory.conflicts:
        lines.append("It may contradict these. To replace one, call again with supersedes:")
        lines += map(_line, memory.conflicts)
    if memory.similar:
        lines += ["These say much the same:", *map(_line, memory.similar)]
    return "\n".join([*lines, *redacted(memory.redactions)])


def revised(memory: Edited) -> str:
    return "\n".join(
        [f"Now at version {memory.version}:", _line(memory), *redacted(memory.redactions)]
    )


def forgotten(memory: Memory) -> str:
    if memory.status == Status.FORGOTTEN:
        return f"Forgot {memory.id}. It can be restored."
    return f"Proposed forgetting {memory.id}. It stands until an admin agrees."


def submitted(job: Submitted) -> str:
    opening = "This text was saved before, as" if job.duplicate else "Saved as"
    return "\n".join([f"{opening} job {job.id} ({job.status}).", *redacted(job.redactions)])


def explored(found: Exploration) -> str:
    if found.concept and found.neighbours:
        return "\n".join([*_concept(found.concept), *_links(found.neighbours)])
    if found.path:
        return "\n".join(_links(found.path)) or "No path links these concepts."
    return "\n".join(map(_summary, found.results or [])) or "No concepts were found."


def _to_the_point(memory: Recalled) -> Memory:
    """A memory that is too long to show is shown by the part that matched."""
    if memory.excerpt and len(memory.text) > MAX_ITEM_CHARS:
        return memory.model_copy(update={"text": f"… {memory.excerpt} …"})
    return memory


def _line(memory: Memory, score: float | None = None) -> str:
    return (
        _item(f"[{memory.kind}] {wording.statement(memory)}")
        + f" {wording.footnote(memory, score)}"
    )


def _item(text: str) -> str:
    return f"{wording.BULLET} {wording.one_line(text, MAX_ITEM_CHARS)}"


def redacted(redactions: list[Redaction]) -> list[str]:
    kinds = ", ".join(sorted({redaction.kind for redaction in redactions}))
    return [f"Secrets were removed before saving: {kinds}."] if kinds else []


def _summary(concept: ConceptSummary) -> str:
    return _item(f"{concept.label} (id {concept.id}, epoch {concept.epoch}, {concept.ontology})")


def _concept(concept: ConceptDetails) -> Iterator[str]:
    yield _item(f"{' / '.join([concept.label, *concept.aliases])} (id {concept.id})")
    for evidence in concept.evidence[:MAX_QUOTES]:
        yield _item(f'"{evidence.quote}"')


def _links(graph: Subgraph) -> Iterator[str]:
    label = {concept.id: concept.label for concept in graph.concepts}
    for link in graph.links:
        yield _item(f"{label[link.source]} --{link.type}--> {label[link.target]}")
