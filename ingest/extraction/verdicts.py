"""Judge each sentence alone: does it last, is it unfinished work, or why is it neither?"""

from dataclasses import dataclass, replace
from pathlib import Path

from ingest.extraction.corrections import is_position, taken_back_among
from ingest.extraction.proposals import accepted_among, is_advice, is_proposal, rejected_among
from ingest.extraction.sections import OPEN, section_of
from ingest.extraction.sentences import Sentence
from ingest.extraction.signals import PASSING_CUES, sentence_features
from ingest.extraction.standalone import leans_on_context
from memory.kinds import Kind
from memory.text.inference.kind import stated_kind
from memory.text.inference.linear import load_model
from memory.text.temporary import is_temporary_rule

WEIGHTS = Path(__file__).with_name("statement_weights.json")
MIN_ODDS = 0.65  # Above a half, because junk costs more than a miss.
MIN_ODDS_IF_STATED = 0.3
OUTRIGHT_ODDS = 0.8
MIN_WORDS = 3
REJECTED, TAKEN_BACK, FOREIGN = "rejected proposal", "taken back", "not English"


@dataclass(frozen=True)
class Verdict:
    reason: str
    """Why it does not last, or empty if it does."""
    odds: float = 0
    is_outright: bool = False
    """It says itself that the team has decided, so no model's doubt counts."""
    signals: tuple[str, ...] = ()

    @property
    def is_withdrawn(self) -> bool:
        return self.reason in (REJECTED, TAKEN_BACK)


Verdicts = dict[Sentence, Verdict]


def judge(sentences: list[Sentence]) -> Verdicts:
    settled = dict.fromkeys(accepted_among(sentences), Verdict("", OUTRIGHT_ODDS, is_outright=True))
    settled |= dict.fromkeys(taken_back_among(sentences), Verdict(TAKEN_BACK))
    settled |= dict.fromkeys(rejected_among(sentences), Verdict(REJECTED))
    return {sentence: settled.get(sentence) or _judge(sentence) for sentence in sentences}


def _judge(sentence: Sentence) -> Verdict:
    if sentence.is_foreign:
        return Verdict(FOREIGN)
    features = sentence_features(sentence)
    odds = load_model(WEIGHTS).predict(features, sentence.encoding.vector)
    return replace(_weigh(sentence, odds), signals=tuple(features))


def _weigh(sentence: Sentence, odds: dict[str, float]) -> Verdict:
    lasting = odds["lasting"]
    if reason := _rule_out(sentence):
        return Verdict(reason, lasting)
    # "I decided to look at the logs" is narration, so only others' choices count as stated.
    stated = None if "i" in sentence.words else stated_kind(sentence.words)
    is_decided = stated == Kind.DECISION and not PASSING_CUES.find(sentence.words)
    is_ours = not {"we", "team"}.isdisjoint(sentence.words[:6]) and sentence.text[0].isalpha()
    if is_position(sentence) or (is_decided and is_ours):
        return Verdict("", max(lasting, OUTRIGHT_ODDS), is_outright=True)
    if is_decided or is_temporary_rule(sentence.text):
        lasting = max(lasting, MIN_ODDS)
    if lasting >= (MIN_ODDS_IF_STATED if stated else MIN_ODDS):
        return Verdict("proposal" if is_advice(sentence) else "", lasting)
    if odds[OPEN] > odds["passing"] or section_of(sentence) == OPEN:
        return Verdict(OPEN, lasting)
    return Verdict("no context" if leans_on_context(sentence) else _passing(sentence), lasting)


def _rule_out(sentence: Sentence) -> str:
    marker = sentence.node.block.marker
    if marker == "unchecked" or stated_kind(sentence.words) == Kind.TASK:
        return OPEN
    if sentence.is_question:
        return "question"
    if is_proposal(sentence):
        return "proposal"
    if sum(any(map(str.isalpha, token.text)) for token in sentence.tokens) < MIN_WORDS:
        return OPEN if section_of(sentence) == OPEN else _passing(sentence)
    if sentence.text.endswith(":"):
        return "no context"
    return "status" if marker == "checked" else ""


def _passing(sentence: Sentence) -> str:
    return "pleasantry" if "pleasantry" in PASSING_CUES.find(sentence.words) else "status"
