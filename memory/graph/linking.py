"""Add what was extracted from a document or a memory to the team's graph."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol
from uuid import UUID

from django.db.models import F

from accounts.base import sql
from accounts.models import Team
from memory.graph import labels, meanings
from memory.graph.queue import lock_graph
from memory.models import Concept, Document, Edge, Mention
from memory.text.encoding import get_encoder

MAX_QUOTES = 3
RELATED = "related_to"
# A small model puts even close topics, such as consensus and leader election, at only 0.25. So the
# nearest two are linked from there, and the cosine is shown as the link's confidence.
RELATED_COSINE = 0.2
RELATED_LINKS = 2
# Linking reads this many of the latest mentions, so that its cost does not grow with the graph.
RELATED_WINDOW = 5000
VARIANTS_CONSIDERED = 200
# What stands in for a secret or for purged text, whole or as an extractor has trimmed it.
_MARKER = re.compile(r"\bREDACTED\b|\[purged\]")

_NEAREST_IN_OTHER_ONTOLOGIES = f"""
    SELECT m.id, m.concept_id, m.meaning::text
    FROM memory_namespace n, LATERAL (
        SELECT id, concept_id, ontology, meaning, model, is_alias FROM memory_mention
        WHERE team_id = %(team)s AND namespace_id = n.id
        ORDER BY epoch DESC LIMIT {RELATED_WINDOW}
    ) m
    WHERE n.id = ANY(ARRAY(
        SELECT id FROM memory_namespace
        WHERE team_id = %(team)s AND subject = '' AND deleted_at IS NULL AND owner_id IS NULL
    ) || %(namespace)s::bigint)
    AND m.model = %(model)s AND m.ontology <> %(ontology)s AND m.concept_id <> %(concept)s
    AND NOT m.is_alias
    ORDER BY bit_count(m.meaning # %(meaning)s::varbit) LIMIT 20
"""


class FoundConcept(Protocol):
    @property
    def label(self) -> str: ...
    @property
    def aliases(self) -> tuple[str, ...]: ...
    @property
    def quotes(self) -> tuple[str, ...]: ...
    @property
    def salience(self) -> float: ...


class FoundRelation(Protocol):
    @property
    def source(self) -> str: ...
    @property
    def target(self) -> str: ...
    @property
    def type(self) -> str: ...
    @property
    def confidence(self) -> float: ...
    @property
    def quote(self) -> str: ...


@dataclass(frozen=True)
class Source:
    """The fields that all mentions from one document or one memory share."""

    team_id: int
    namespace_id: int
    ontology: str
    document_id: int | None = None
    engram_id: int | None = None
    epoch: int | None = None


def encode_ahead(concepts: Sequence[FoundConcept]) -> None:
    """Fill the cache of vectors before the team's graph is locked."""
    for concept in concepts:
        meanings.meaning_of(concept.label, concept.quotes)


def link(
    source: Source, concepts: Sequence[FoundConcept], relations: Sequence[FoundRelation]
) -> None:
    """Call this inside the team."""
    concepts = [one for one in concepts if not _MARKER.search(one.label)]
    if not concepts:
        return
    lock_graph(source.team_id)
    mentions = {concept.label: _mention(source, concept) for concept in concepts}
    edges = [
        Edge(
            team_id=source.team_id,
            source=mentions[relation.source],
            target=mentions[relation.target],
            type=relation.type,
            confidence=relation.confidence,
            quote=relation.quote,
        )
        for relation in relations
        if {relation.source, relation.target} <= mentions.keys()
    ]
    distinct = [edge for edge in edges if edge.source.concept_id != edge.target.concept_id]
    Edge.objects.bulk_create(distinct, ignore_conflicts=True)


def open_epoch(document: Document) -> int:
    """A document's concepts appear together, as the team's newest."""
    Team.objects.filter(id=document.team_id).update(epoch=F("epoch") + 1)
    document.epoch = Team.objects.get(id=document.team_id).epoch
    document.save(update_fields=["epoch"])
    document.mentions.update(epoch=document.epoch)
    return document.epoch


def _mention(source: Source, found: FoundConcept) -> Mention:
    names = {labels.key_of(name): name for name in reversed([found.label, *found.aliases])}
    key = labels.key_of(found.label)
    concept_id = _known_concept(source.team_id, key, list(names))
    concept_id = concept_id or Concept.objects.create(team_id=source.team_id).id
    of_concept = Mention.objects.filter(concept_id=concept_id)
    earlier = list(of_concept.filter(**vars(source)))
    mention = next((one for one in earlier if not one.is_alias), None)
    if mention:
        quotes = list(dict.fromkeys([*mention.quotes, *found.quotes]))[:MAX_QUOTES]
        of_concept.filter(id=mention.id).update(
            quotes=quotes, salience=F("salience") + found.salience
        )
    else:
        new_to_ontology = not of_concept.filter(ontology=source.ontology).exists()
        mention = _create(source, concept_id, found.label, found.quotes, found.salience)
        if new_to_ontology:
            _relate_by_meaning(mention)
    for alias_key in names.keys() - {mention.key, *(one.key for one in earlier)}:
        _create(source, concept_id, names[alias_key], (), 0, is_alias=True)
    return mention


def _create(
    source: Source,
    concept_id: UUID,
    label: str,
    quotes: Sequence[str],
    salience: float,
    is_alias: bool = False,
) -> Mention:
    return Mention.objects.create(
        **vars(source),
        concept_id=concept_id,
        label=label,
        key=labels.key_of(label),
        is_alias=is_alias,
        quotes=list(quotes[:MAX_QUOTES]),
        salience=salience,
        model=get_encoder().model_id,
        meaning=meanings.signs(meanings.meaning_of(label, quotes)),
    )


def _known_concept(team_id: int, key: str, alias_keys: list[str]) -> UUID | None:
    mentions = Mention.objects.filter(team_id=team_id)
    for one in dict.fromkeys([key, *alias_keys]):
        # Two things may share an abbreviation, so an alias only matches a label.
        named = mentions.filter(key=one) if one == key else mentions.filter(key=one, is_alias=False)
        if ids := list(named.values_list("concept_id", flat=True)[:1]):
            return ids[0]
    # Variants begin alike, so they lie next to each other in the index.
    prefix = key.split()[0][: labels.PREFIX_LENGTH]
    keys = mentions.values_list("key", flat=True).distinct()
    before = keys.filter(key__gte=prefix, key__lt=key).order_by("-key")
    after = keys.filter(key__gt=key, key__lt=prefix + "\U0010ffff").order_by("key")
    for other in [*before[:VARIANTS_CONSIDERED], *after[:VARIANTS_CONSIDERED]]:
        if labels.same_concept(key, other):
            return mentions.filter(key=other).values_list("concept_id", flat=True)[0]
    return None


def _relate_by_meaning(mention: Mention) -> None:
    parameters = {
        "team": mention.team_id,
        "namespace": mention.namespace_id,
        "model": mention.model,
        "ontology": mention.ontology,
        "concept": mention.concept_id,
        "meaning": mention.meaning,
    }
    edges: dict[UUID, Edge] = {}
    vector = meanings.meaning_of(mention.label, mention.quotes)
    rows = sql.fetch(_NEAREST_IN_OTHER_ONTOLOGIES, parameters)
    near = [(meanings.cosine(vector, signs), other, concept) for other, concept, signs in rows]
    for cosine, other, concept_id in sorted(near, reverse=True):
        if cosine >= RELATED_COSINE and concept_id not in edges:
            edges[concept_id] = Edge(
                team_id=mention.team_id,
                source=mention,
                target_id=other,
                type=RELATED,
                confidence=round(cosine, 2),
            )
    Edge.objects.bulk_create(list(edges.values())[:RELATED_LINKS])
