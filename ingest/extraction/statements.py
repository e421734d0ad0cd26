"""Sort sentences into lasting statements, open items and what is left out."""

from dataclasses import dataclass, field
from pathlib import Path

from ingest.extraction.layout import Role
from ingest.extraction.proposals import accepted_among, is_advice, is_proposal
from ingest.extraction.results import LeftOut
from ingest.extraction.sentences import Sentence
from ingest.extraction.signals import PASSING_CUES, section_of, sentence_features
from ingest.extraction.standalone import leans_on_context, with_context
from memory.kinds import Kind
from memory.text.inference import infer_kind
from memory.text.inference.kind import stated_kind
from memory.text.inference.linear import load_model

WEIGHTS = Path(__file__).with_name("statement_weights.json")
MIN_CONFIDENCE = 0.65  # Above a half, because junk costs more than a miss.
MIN_CONFIDENCE_IF_STATED = 0.3
STATED_CONFIDENCE = 0.8
MIN_WORDS = 3
MAX_STATEMENT_CHARS = 1_000

_OPEN = "open"


@dataclass(frozen=True)
class Passage:
    """A lasting sentence, after any that it needs in order to stand alone."""

    sentences: list[Sentence]
    kind: Kind
    confidence: float


@dataclass
class Sorted:
    passages: list[Passage] = field(default_factory=list)
    open_items: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)


def sort_sentences(sentences: list[Sentence], rejected: set[Sentence]) -> Sorted:
    result = Sorted()
    accepted = accepted_among(sentences)
    for position, sentence in enumerate(sentences):
        if sentence.start < 0 or sentence.block.role not in (Role.PROSE, Role.PROCEDURE):
            continue
        if sentence in rejected:
            verdict: float | str = "rejected proposal"
        else:
            verdict = STATED_CONFIDENCE if sentence in accepted else _judge(sentence)
        if verdict == _OPEN or (verdict == "question" and _is_unanswered(sentences, position)):
            result.open_items.append(sentence.text)
        elif isinstance(verdict, str):
            result.left_out.append(LeftOut(sentence.text, verdict))
        else:
            kind = Kind.DECISION if sentence in accepted else _kind(sentence)
            earlier = sentences[max(position - 2, 0) : position]
            _keep(result, with_context(sentence, earlier, rejected), sentence, kind, verdict)
    return result


def _keep(
    result: Sorted, sentences: list[Sentence], last: Sentence, kind: Kind, confidence: float
) -> None:
    if not sentences:
        result.left_out.append(LeftOut(last.text, "no context"))
        return
    # The sentences that give the context are now part of this statement, and of nothing else.
    while result.passages and result.passages[-1].sentences[-1] in sentences:
        absorbed = result.passages.pop()
        kind = kind if absorbed.kind == Kind.FACT else absorbed.kind
    texts = {sentence.text for sentence in sentences}
    while result.left_out and result.left_out[-1].text in texts:
        result.left_out.pop()
    result.passages.append(Passage(sentences, kind, confidence))


def _judge(sentence: Sentence) -> float | str:
    """The confidence that the sentence is worth keeping, or else the reason why it is not."""
    if sentence.block.role == Role.PROCEDURE:
        return STATED_CONFIDENCE
    if reason := _rule_out(sentence):
        return reason
    odds = load_model(WEIGHTS).predict(sentence_features(sentence), sentence.encoding.vector)
    # "I decided to look at the logs" is narration, so only others' choices get the lower bar.
    stated = None if "i" in sentence.words else stated_kind(sentence.words)
    if stated == Kind.DECISION and not PASSING_CUES.find(sentence.words):
        odds["lasting"] = max(odds["lasting"], MIN_CONFIDENCE)
    if odds["lasting"] >= (MIN_CONFIDENCE_IF_STATED if stated else MIN_CONFIDENCE):
        return "proposal" if is_advice(sentence) else odds["lasting"]
    if odds[_OPEN] > odds["passing"] or section_of(sentence) == _OPEN:
        return _OPEN
    return "no context" if leans_on_context(sentence) else _passing_reason(sentence)


def _rule_out(sentence: Sentence) -> str:
    is_task = sentence.block.marker == "unchecked" or stated_kind(sentence.words) == Kind.TASK
    if is_task:
        return _OPEN
    if sentence.is_foreign:
        return "not English"
    if sentence.is_question:
        return "question"
    if is_proposal(sentence):
        return "proposal"
    if len(sentence.text) > MAX_STATEMENT_CHARS:
        return "too long"
    if sum(any(map(str.isalpha, token.text)) for token in sentence.tokens) < MIN_WORDS:
        return _OPEN if section_of(sentence) == _OPEN else _passing_reason(sentence)
    if sentence.text.endswith(":"):
        return "no context"
    return "status" if sentence.block.marker == "checked" else ""


def _passing_reason(sentence: Sentence) -> str:
    return "pleasantry" if "pleasantry" in PASSING_CUES.find(sentence.words) else "status"


def _is_unanswered(sentences: list[Sentence], position: int) -> bool:
    """Whether a question with some substance has no reply, nor an answer in its paragraph."""
    question = sentences[position]
    if leans_on_context(question) or "you" in question.words:
        return False
    if speaker := question.block.speaker:
        return all(later.block.speaker == speaker for later in sentences[position + 1 :])
    following = sentences[position + 1 : position + 2]
    is_answered = any(said.block == question.block and not said.is_question for said in following)
    return section_of(question) == _OPEN or not is_answered


def _kind(sentence: Sentence) -> Kind:
    if sentence.block.role == Role.PROCEDURE:
        return Kind.PROCEDURE
    if not stated_kind(sentence.words) and (section := section_of(sentence)) in Kind.values:
        return Kind(section)
    kind = infer_kind(sentence.text, sentence.encoding.vector)
    return Kind.FACT if kind == Kind.TASK else kind
