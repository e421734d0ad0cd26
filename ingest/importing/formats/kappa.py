"""Kappa Graph's backup. Its sources become documents, and each quote of evidence a memory."""

import hashlib
from collections import defaultdict
from typing import Any

from ingest.importing import limits
from ingest.importing.formats.entries import (
    Entries,
    Entry,
    Reading,
    number,
    part,
    several,
    share,
    the_rest,
)
from ingest.importing.formats.shapes import Item
from memory.graph.linking import MAX_QUOTES

BULK = "bulk"
FORMAT = "kg-backup/2"
_RELATIONS = {"instance_of": "is_a", "subset_of": "is_a"}

Row = tuple[int, dict[str, Any]]


class Backup:
    """Its lists refer to each other in any order, so they are gathered first, without vectors."""

    def __init__(self) -> None:
        self._header: dict[str, Any] | None = None
        self._lists: dict[str, list[Row]] = defaultdict(list)
        self._size = 0

    def takes(self, item: Item) -> bool:
        value = item.value if isinstance(item.value, dict) else {}
        if item.path[:1] == (BULK,):
            self._size += 1
            if self._size > 5 * limits.MAX_MEMORIES:
                raise limits.too_large(f"{5 * limits.MAX_MEMORIES:,} records")
            self._lists[item.path[-1]].append((item.line, the_rest(value)))
            return True
        if str(part(value, "header").get("format_version")).startswith("kg-backup/"):
            self._header = value["header"]
            return True
        return False

    def entries(self, reading: Reading) -> Entries:
        if self._header is None and not self._lists:
            return
        if self._header is None or self._header["format_version"] != FORMAT:
            raise limits.unreadable(f"Of Kappa Graph's backups, only {FORMAT} can be read.")
        reading.found("kappa")
        self._sources = self._by("sources", "source_id")
        self._instances = self._by("instances", "instance_id")
        self._concepts = self._by("concepts", "concept_id")
        for _, concept in self._concepts.values():
            if isinstance(label := concept.get("label"), str):
                concept["label"] = " ".join(label.split())
        self._evidence: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._name_sources()
        yield from self._documents()
        yield from self._memories()
        for concept_id, (line, concept) in self._concepts.items():
            yield from self._concept(line, concept_id, concept)
        yield from map(self._edge, self._lists["relationships"])

    def _by(self, name: str, key: str) -> dict[str, Row]:
        return {str(row[1].get(key)): row for row in self._lists[name]}

    def _name_sources(self) -> None:
        """A source's `file_path` is mostly the temporary name that its upload had."""
        documents = self._by("documents", "document_id")
        for _, link in self._lists["has_source"]:
            _, document = documents.get(str(link.get("document_id")), (0, {}))
            self._source(link.get("source_id")).setdefault("filename", document.get("filename"))
        by_path = self._by("documents", "file_path")
        for _, source in self._sources.values():
            _, document = by_path.get(str(source.get("file_path", "")), (0, {}))
            name = source.get("filename") or document.get("filename")
            source["filename"] = name or source.get("file_path")

    def _source(self, source_id: object) -> dict[str, Any]:
        return self._sources.get(str(source_id), (0, {}))[1]

    def _documents(self) -> Entries:
        files: dict[str, list[Row]] = defaultdict(list)
        for row in self._sources.values():
            files[_document_id(row[1])].append(row)
        epoch = max((_epoch(concept) for _, concept in self._concepts.values()), default=0)
        for rows in files.values():
            rows.sort(key=lambda row: str(row[1].get("paragraph")).zfill(9))
            chunks = [str(source.get("full_text", "")) for _, source in rows]
            yield _document(*rows[0], chunks, epoch)

    def _memories(self) -> Entries:
        labels: dict[str, list[str]] = defaultdict(list)
        for _, link in self._lists["evidence"]:
            concept_id, instance_id = str(link.get("concept_id")), str(link.get("instance_id"))
            if concept_id in self._concepts and instance_id in self._instances:
                instance = self._instances[instance_id][1]
                labels[instance_id].append(self._concepts[concept_id][1].get("label", ""))
                if source := self._source(instance.get("source_id")):
                    self._evidence[concept_id][_document_id(source)].append(
                        instance.get("quote", "")
                    )
        times = {str(one.get("event_id")): one for _, one in self._lists["graph_epochs"]}
        for instance_id, (line, instance) in self._instances.items():
            source = self._source(instance.get("source_id"))
            rest = {name: value for name, value in instance.items() if name != "quote"}
            about = {"ontology": source.get("document"), "concepts": labels[instance_id]}
            fields = {
                "text": instance.get("quote"),
                "document": _document_id(source) if source else None,
                "source": source.get("filename"),
                "recorded_at": times.get(str(rest.get("created_at_event_id")), {}).get(
                    "occurred_at"
                ),
                "metadata": the_rest(rest | about),
            }
            yield Entry(line, fields)

    def _concept(self, line: int, concept_id: str, concept: dict[str, Any]) -> Entries:
        yield Entry(line, {"id": concept_id, "label": concept.get("label")}, "concept")
        evidence = self._evidence[concept_id]
        if not evidence:  # Here a concept needs a source, so it becomes its own.
            text = ": ".join(
                str(concept[name]) for name in ("label", "description") if name in concept
            )
            source = {"document": "kappa", "file_path": text[:200].partition(":")[0]}
            yield _document(line, source, [text], _epoch(concept))
            evidence[_document_id(source)].append(text)
        for place, (document_id, quotes) in enumerate(evidence.items()):
            shared = {"concept": concept_id, "document": document_id, "epoch": _epoch(concept)}
            shared["ontology"] = document_id.partition("\n")[0]
            own = {
                "label": concept.get("label"),
                "quotes": quotes[:MAX_QUOTES],
                "salience": len(quotes),
            }
            yield Entry(line, shared | own | {"id": None if place else concept_id}, "mention")
            for term in [] if place else several(concept.get("search_terms")):
                yield Entry(line, shared | {"label": term, "is_alias": True}, "mention")
        if "description" in concept:
            fields = {"text": concept["description"], "entity": concept.get("label")}
            rest = {name: value for name, value in concept.items() if name != "description"}
            yield Entry(line, fields | {"kind": "terminology", "metadata": rest})

    def _edge(self, row: Row) -> Entry:
        line, edge = row
        relation = edge.get("type")
        if (index := number(relation)) is not None:
            known = several((self._header or {}).get("relationship_vocabulary"))
            relation = known[int(index)] if 0 <= index < len(known) else None
        if isinstance(relation, dict):
            relation = relation.get("relationship_type")
        ends = {"source": str(edge.get("from")), "target": str(edge.get("to"))}
        if not isinstance(relation, str) or not {*ends.values()} <= self._concepts.keys():
            return Entry(line, {}, "edge", "Its type or one of its concepts is not in the backup.")
        relation = _RELATIONS.get(relation.lower(), relation.lower()[:30])
        confidence = share(part(edge, "properties").get("confidence"))
        return Entry(line, ends | {"relation": relation, "confidence": confidence}, "edge")


def _document(line: int, source: dict[str, Any], chunks: list[str], epoch: int) -> Entry:
    text = "\n\n".join(chunks)
    fields = {
        "id": _document_id(source),
        "ontology": source.get("document", "kappa"),
        "filename": source.get("filename", source.get("file_path")),
        "chunks": chunks,
        "digest": hashlib.sha256(text.encode(errors="replace")).hexdigest(),
        "length": len(text),
        "epoch": epoch,
    }
    return Entry(line, fields, "document")


def _document_id(source: dict[str, Any]) -> str:
    return f"{source.get('document', 'kappa')}\n{source.get('file_path')}"


def _epoch(concept: dict[str, Any]) -> int:
    epoch = number(concept.get("last_seen_epoch", concept.get("created_at_epoch")))
    return int(epoch) if epoch and 0 < epoch < 10**9 else 0
