"""The latest concepts, for an agent that is about to start work."""

from django.db.models import Exists, OuterRef

from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.access.visibility import ANYONE, DOCUMENT, MEMORY, readable_mentions
from memory.graph import concepts
from memory.models import Flag


def latest_concepts(
    principal: Principal, limit: int, ontology: str | None = None, *, approved_only: bool = False
) -> list[concepts.ConceptSummary]:
    """Newest first. Half the places are kept for the caller's own, however busy the team is."""
    with enter_team(principal.team_id):
        mentions = readable_mentions(principal, None)
        if approved_only:
            disputes = Flag.objects.filter(Flag.WITHHOLDING, engram=OuterRef("engram"))
            approved = MEMORY.q(ANYONE, "engram__") | DOCUMENT.q(ANYONE, "document__")
            mentions = mentions.filter(approved, ~Exists(disputes))
        if ontology:
            return concepts.recent(mentions.filter(ontology=ontology), limit)
        everyones = concepts.recent(mentions, limit)
        own = concepts.recent(mentions.filter(ontology=principal.signature), limit // 2)
    chosen = list(dict.fromkeys(concept.id for concept in [*own, *everyones]))[:limit]
    shown = {concept.id for concept in everyones}
    in_order = [*everyones, *(concept for concept in own if concept.id not in shown)]
    return [concept for concept in in_order if concept.id in chosen]
