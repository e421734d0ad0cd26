"""The slow part of a write, done before any transaction or lock."""

from dataclasses import dataclass, field

from django.utils import timezone

from accounts.principal import Principal
from memory.models import Engram
from memory.search.passages import Passage, passages_of
from memory.text.comparison import fingerprint
from memory.text.inference import infer_generality, infer_kind
from memory.text.redaction import Redaction, scrub
from memory.writing.inputs import NewMemory


@dataclass
class Draft:
    new: NewMemory
    engram: Engram
    """Unsaved at first. For a duplicate it becomes the memory that was there already."""
    passages: list[Passage]
    redactions: list[Redaction]
    created: bool = True
    suppressed: bool = False
    """A worker found it, but a person had removed it before."""
    conflicts: list[int] = field(default_factory=list)
    similar: list[int] = field(default_factory=list)


def prepare(principal: Principal, new: NewMemory, *, wait: bool = True) -> Draft:
    """Without `wait`, a few milliseconds of encoding may overlap the start of the transaction."""
    new, redactions = scrub(new)
    now = timezone.now()
    engram = Engram(
        actor=principal.actor,
        text=new.text,
        fingerprint=fingerprint(new.text),
        kind=new.kind or "",
        entity=new.entity,
        heading=new.heading,
        tags=new.tags,
        cues=new.cues,
        paths=new.paths,
        standing=new.standing,
        generality=infer_generality(new.text, new.heading),
        confidence=new.confidence,
        pinned=new.pinned,
        source=new.source,
        metadata=new.metadata,
        occurred_at=new.occurred_at or now,
        expires_at=new.expires_at,
        recorded_at=now,
        updated_at=now,
        learned_at=now,
        **principal.attribution,
    )
    return Draft(new, engram, encode(engram, wait=wait), redactions)


def encode(engram: Engram, *, wait: bool = True) -> list[Passage]:
    """Also infers its kind, if it has none."""
    passages = passages_of(engram, wait=wait)
    engram.kind = engram.kind or infer_kind(engram.text, passages[0].vector)
    return passages
