"""In a conversation, a person's word outweighs the assistant's, and a later word an earlier one."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ingest.extraction.proposals import turns_of
from ingest.extraction.sentences import Sentence
from memory.text.comparison import Relation, relate
from memory.text.inference.cues import Cues
from memory.text.terms import terms

SAME_SUBJECT_COSINE = 0.5
RELATED_COSINE = 0.35
SENTENCES_BACK = 150
MAX_TALK_SENTENCES = 12
CLAIMS_COMPARED = 2

_CUES = Cues(
    {
        "position": """ours is, ours are, we are keeping, we keep, we use, we do not use,
            we only use, we always, we never, we stay on, we stay with, are sticking with,
            are staying, we prefer, i prefer, our convention, our standard, our rule, our policy,
            from now on""",
        "objection": """^ no, ^ nope, ^ actually, ^ wrong, not true, incorrect, is wrong, s wrong,
            instead, not right, outdated, no longer, anymore""",
        "retraction": """reverted, rolled back, undid, undone, backed out, i was wrong, my mistake,
            scratch that, disregard, i misread, i misspoke, take that back, ^ correction,
            was mistaken, was incorrect, no longer, not anymore, changed my mind""",
        "concession": """you are right, you are absolutely right, you are completely right,
            you are correct, my mistake, i was wrong, i stand corrected, good catch""",
        "pointing_back": "scratch that, take that back, disregard that, forget that, ignore that",
    }
)
_RETRACTING_TERMS = frozenset(
    terms(
        "reverted rolled back undid undone backed wrong mistake scratch disregard misread misspoke "
        "correction mistaken incorrect longer anymore changed mind actually sorry earlier now"
    )
)


def is_position(sentence: Sentence) -> bool:
    """Whether a person says outright how the team does a thing."""
    is_persons = bool(sentence.speaker) and not sentence.is_assistants
    is_supposed = bool({"if", "when", "can", "could", "should", "why"} & set(sentence.words))
    return is_persons and _has("position", sentence) and not (is_supposed or sentence.is_question)


def taken_back_among(sentences: list[Sentence]) -> set[Sentence]:
    spoken = [one for one in sentences if one.speaker and one.is_prose and not one.is_foreign]
    taken_back: set[Sentence] = set()
    earlier: deque[Sentence] = deque(maxlen=SENTENCES_BACK)
    for turn in turns_of(spoken):
        for position, sentence in enumerate(turn):
            # A long turn is a report, which tells of what was undone and does not undo it.
            before = turn[:position] if len(turn) <= MAX_TALK_SENTENCES else []
            taken_back.update(_retracted(sentence, [*earlier, *before]))
            if not sentence.is_assistants and not sentence.is_question:
                taken_back.update(_overruled(sentence, earlier))
        earlier.extend(turn)
    for (claim, reply), (_, answer) in pairwise(pairwise(turns_of(spoken))):
        if claim[0].is_assistants and answer[0].is_assistants and _has("concession", answer[0]):
            taken_back.update(_disputed(claim, reply))
    return taken_back


def _retracted(sentence: Sentence, earlier: list[Sentence]) -> Iterator[Sentence]:
    """The assistant can take back only its own words."""
    if _has("pointing_back", sentence):
        yield from [one for one in earlier if one.speaker == sentence.speaker][-1:]
    if sentence.is_question or not _has("retraction", sentence):
        return
    subject = sentence.terms - _RETRACTING_TERMS
    for one in earlier:
        if one.is_assistants or not sentence.is_assistants:
            is_named = len(subject & one.terms) * 2 >= len(subject) > 0
            if is_named or _cosine(one, sentence) >= SAME_SUBJECT_COSINE:
                yield one


def _overruled(reply: Sentence, earlier: Iterable[Sentence]) -> Iterator[Sentence]:
    cosines = {claim: _cosine(claim, reply) for claim in earlier if claim.is_assistants}
    near = [claim for claim, cosine in cosines.items() if cosine >= SAME_SUBJECT_COSINE]
    if is_position(reply) or _has("objection", reply):
        yield from near
        return
    for claim in sorted(near, key=cosines.__getitem__)[-CLAIMS_COMPARED:]:
        if relate(claim.text, reply.text, cosines[claim]) == Relation.CONFLICT:
            yield claim


def _disputed(claims: list[Sentence], reply: list[Sentence]) -> Iterator[Sentence]:
    """What the assistant gave up when it answered this reply with "You are right"."""
    for claim in claims:
        if len(claims) == 1 or any(_cosine(claim, said) >= RELATED_COSINE for said in reply):
            yield claim


def _cosine(this: Sentence, that: Sentence) -> float:
    return float(this.encoding.vector @ that.encoding.vector)


def _has(cue: str, sentence: Sentence) -> bool:
    return cue in _CUES.find(sentence.words)
