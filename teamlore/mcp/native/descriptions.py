"""Results as short text for the model."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from ingest.documents.submitting import Submitted
from memory.changes.editing import Edited
from memory.graph.concepts import ConceptDetails, ConceptSummary
from memory.graph.exploring import Exploration
from memory.graph.walking import Subgraph
from memory.models import Status
from memory.reading import wording
from memory.reading.records import Memory
from memory.recall import Recalled, RecallResults
from memory.sources.searching import SourcePassage
from memory.text.redaction import Redaction
from memory.writing import Written

MAX_ITEM_CHARS = 1200
MAX_PASSAGE_CHARS = 1600
MAX_QUOTES = 3
_CUES = dict.fromkeys(("cues", "learned_cues"), True)
_UNSHOWN: dict[str, Any] = _CUES | {
    name: {"__all__": _CUES} for name in ("results", "related", "conflicts", "similar")
}


def structured(result: BaseModel) -> dict[str, Any]:
    """The REST answer without cues, which would only cost an agent tokens."""
    return result.model_dump(mode="json", exclude=_UNSHOWN)


def recalled(answer: RecallResults) -> str:
    lines = [_result(memory) for memory in (*answer.results, *answer.related)]
    if answer.sources:
        lines += ["From past summaries and documents, unreviewed:", *map(_passage, answer.sources)]
    return "\n".join(filter(None, [answer.message, *lines]))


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
    lines = [f"{opening} job {job.id} ({job.status}).", *job.notes, *redacted(job.redactions)]
    return "\n".join(lines)


def explored(found: Exploration) -> str:
    if found.concept and found.neighbours:
        return "\n".join([*_concept(found.concept), *_links(found.neighbours)])
    if found.path:
        return "\n".join(_links(found.path)) or "No path links these concepts."
    return "\n".join(map(_summary, found.results or [])) or "No concepts were found."


def _result(memory: Recalled) -> str:
    related = " (only related, and probably no answer)" if memory.only_related else ""
    older = f" (older: {memory.outdated_by} says otherwise)" if memory.outdated_by else ""
    return _line(_to_the_point(memory), memory.score) + related + older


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


def _passage(source: SourcePassage) -> str:
    facts = f"passage {source.id}, score {source.score:.2f}, job {source.job}, {source.date.date()}"
    return f"{_item(source.text, MAX_PASSAGE_CHARS)} ({facts})"


def _item(text: str, limit: int = MAX_ITEM_CHARS) -> str:
    return f"{wording.BULLET} {wording.one_line(text, limit)}"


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
