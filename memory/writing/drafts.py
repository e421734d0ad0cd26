"""The slow part of a write, done before any transaction or lock if it can be."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.utils import timezone

from accounts.principal import Principal
from memory.models import Engram, Event
from memory.search.passages import Passage, passages_of
from memory.text.comparison import fingerprint
from memory.text.inference import infer_generality, infer_kind
from memory.text.redaction import Redaction, scrub
from memory.writing.inputs import NewMemory

AT_A_TIME = 20


@dataclass
class Draft:
    new: NewMemory
    engram: Engram
    """Unsaved at first. For a duplicate it becomes the memory that was there already."""
    passages: list[Passage] = field(default_factory=list)
    """An import leaves them out, so that its repeats are never encoded."""
    redactions: list[Redaction] = field(default_factory=list)
    past: Sequence[Event] = ()
    is_restored: bool = False
    """It comes from our own export, with its whole history and its flags."""
    created: bool = True
    repeated: Engram | None = None
    """For a duplicate, what would have been stored."""
    suppressed: bool = False
    """A worker found it or a file brought it, but a person had removed it before."""
    conflicts: list[int] = field(default_factory=list)
    similar: list[int] = field(default_factory=list)


def prepare(principal: Principal, new: NewMemory, *, wait: bool = True) -> Draft:
    """Without `wait`, the model runs while the draft is compared, and `encoded` gives its kind."""
    new, redactions = scrub(new)
    now = timezone.now()
    engram = Engram(
        actor=principal.actor,
        text=new.text,
        kind=new.kind or "",
        entity=new.entity,
        heading=new.heading,
        tags=new.tags,
        cues=new.cues,
        paths=new.paths,
        standing=new.standing,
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
    passages = encode(engram) if wait else passages_of(engram, wait=False)
    engram.fingerprint = fingerprint(new.text)
    engram.generality = infer_generality(new.text, new.heading)
    return Draft(new, engram, passages, redactions)


def encode(engram: Engram) -> list[Passage]:
    passages = passages_of(engram)
    _settle_kind(engram, passages)
    return passages


def _settle_kind(engram: Engram, passages: Sequence[Passage]) -> None:
    engram.kind = engram.kind or infer_kind(engram.text, passages[0].vector)


@contextmanager
def encoded(drafts: Sequence[Draft]) -> Iterator[Iterator[range]]:
    """Gives the numbers of drafts that are ready to store, while the model works on the next."""
    for draft in drafts:
        if draft.created and draft.passages:
            _settle_kind(draft.engram, draft.passages)
    waiting = {n: one.engram for n, one in enumerate(drafts) if one.created and not one.passages}
    if not waiting:
        yield iter([range(len(drafts))])
        return
    model = ThreadPoolExecutor(1, thread_name_prefix="encode")
    results = {number: model.submit(encode, engram) for number, engram in waiting.items()}

    def ready(start: int) -> range:
        numbers = range(len(drafts))[start : start + AT_A_TIME]
        for number in results.keys() & numbers:
            drafts[number].passages = results[number].result()
        return numbers

    try:
        yield map(ready, range(0, len(drafts), AT_A_TIME))
    finally:
        model.shutdown(cancel_futures=True)
