"""A concept in depth: all its evidence, how its links bear on it, and adding to it."""

from dataclasses import dataclass
from itertools import combinations
from math import cos, pi
from statistics import fmean
from uuid import UUID

from django.db.models import QuerySet
from pydantic import BaseModel

from accounts.namespace_names import PRIVATE
from accounts.principal import Principal, Scope, signature
from accounts.tenancy import enter_team
from memory import access
from memory.access.visibility import readable_mentions
from memory.dialects.labelling import remember_labelled
from memory.graph import concepts, labels, linking, walking
from memory.kinds import Kind
from memory.models import Mention
from memory.text.encoding import get_encoder
from memory.writing import NewMemory, Written

NEIGHBOURS_COMPARED = 30
_POLARITY = {"enables": 1, "contradicts": -1, "prevents": -1}


class Relationship(BaseModel):
    type: str
    label: str
    confidence: float


class Profile(concepts.ConceptDetails):
    quotes: int
    outgoing: list[Relationship]
    grounding: float
    """From -1 to 1: how far the links that point to it speak for it or against it."""
    diversity: float
    """From 0 to 1: how unlike each other its neighbours are."""


class Lifetime(concepts.ConceptName):
    quotes: int
    evidence: list[concepts.Evidence]


@dataclass(frozen=True)
class _Quoted:
    label: str
    quotes: tuple[str, ...]
    aliases: tuple[str, ...] = ()
    salience: float = 0.5


def get_profile(principal: Principal, concept_id: UUID, hops: int = 1) -> Profile:
    with enter_team(principal.team_id):
        mentions = readable_mentions(principal)
        details = concepts.details(mentions, concept_id)
        links = walking.links_of(mentions, [concept_id])
        outgoing = [link for link in links if link.source == concept_id]
        label_of = concepts.names_of(mentions, [link.target for link in outgoing])
        around = walking.neighbours(mentions, concept_id, hops, NEIGHBOURS_COMPARED).concepts[1:]
        return Profile(
            **dict(details),
            quotes=concepts.count_quotes(mentions.filter(concept_id=concept_id)),
            outgoing=[
                Relationship(type=one.type, label=label_of[one.target], confidence=one.confidence)
                for one in outgoing
            ],
            grounding=_grounding([link for link in links if link.target == concept_id]),
            diversity=_diversity(mentions.filter(concept_id__in=[one.id for one in around])),
        )


def get_lifetime(principal: Principal, concept_id: UUID, limit: int, offset: int) -> Lifetime:
    """Its evidence, oldest first."""
    with enter_team(principal.team_id):
        mentions = readable_mentions(principal)
        label = concepts.details(mentions, concept_id).label
        own = mentions.filter(concept_id=concept_id).exclude(quotes=[])
        oldest = own.select_related(*concepts.OF_EVIDENCE).order_by("epoch", "id")[: offset + limit]
        evidence = [concepts.evidence(one, quote) for one in oldest for quote in one.quotes]
        page = evidence[offset : offset + limit]
        return Lifetime(
            id=concept_id, label=label, quotes=concepts.count_quotes(own), evidence=page
        )


def add_evidence(principal: Principal, concept_id: UUID, text: str) -> Written:
    """It is saved as a memory about the concept, and kept private if the concept is."""
    principal.require(Scope.WRITE, "add evidence")
    with enter_team(principal.team_id):
        mentions = readable_mentions(principal).filter(concept_id=concept_id)
        label = concepts.details(mentions, concept_id).label
        is_shared = mentions.filter(namespace__owner=None).exists()
    new = {"text": text, "entity": label, "kind": Kind.FACT}
    written = remember_labelled(
        principal, NewMemory.parse(new | {"namespace": None if is_shared else PRIVATE})
    )
    with enter_team(principal.team_id):  # Now, so that the caller need not wait for a worker.
        engram = access.find(principal, written.id, lock=True)
        source = linking.Source(
            principal.team_id,
            engram.namespace_id,
            signature(written.client, written.author),
            engram_id=engram.id,
            epoch=engram.team.epoch,
        )
        # A memory that was there already gets the label only by an edit, which may await review.
        is_about_it = labels.key_of(engram.entity) == labels.key_of(label)
        if is_about_it and not engram.mentions.filter(concept_id=concept_id).exists():
            linking.link(source, [_Quoted(label, (written.text,))], [])
    return written


def _grounding(incoming: list[walking.Link]) -> float:
    stated = [link for link in incoming if link.type not in (walking.APPEARS_WITH, linking.RELATED)]
    weight = sum(link.confidence for link in stated)
    signed = sum(link.confidence * _POLARITY.get(link.type, 0) for link in stated)
    return signed / weight if weight else 0


def _diversity(neighbours: QuerySet[Mention]) -> float:
    """The share of signs in which two vectors differ is about their angle over pi."""
    latest = neighbours.filter(is_alias=False, model=get_encoder().model_id)
    latest = latest.order_by("concept_id", "-id").distinct("concept_id")
    cosines = [
        cos(pi * (int(one, 2) ^ int(other, 2)).bit_count() / len(one))
        for one, other in combinations(latest.values_list("meaning", flat=True), 2)
    ]
    return min(1 - fmean(cosines), 1) if cosines else 0
