"""What extraction finds in a text, whichever extractor found it."""

from dataclasses import dataclass

from memory.kinds import Kind
from memory.text.encoding import Encoding

MAX_LESSONS = 8
"""From one summary, which usually has four. Only what it states outright can make it more."""
MAX_LABEL_CHARS = 80
MAX_QUOTE_CHARS = 400
MAX_QUOTES = 3
MAX_TOPIC_CHARS = 200

RELATION_TYPES = (
    "requires",
    "causes",
    "prevents",
    "part_of",
    "used_for",
    "replaces",
    "contradicts",
    "enables",
    "produces",
    "is_a",
    "uses",
)


@dataclass(frozen=True)
class ExtractedConcept:
    label: str
    aliases: tuple[str, ...]
    quotes: tuple[str, ...]
    """Verbatim evidence."""
    salience: float
    """In 0..1, and comparable between chunks."""


@dataclass(frozen=True)
class Statement:
    """Something worth remembering, verbatim and able to stand alone."""

    text: str
    kind: Kind
    entity: str
    """The label of the most salient concept that it is about, or empty."""
    confidence: float
    heading: str = ""
    is_listed_lesson: bool = False
    evidence: str = ""
    """Only if the text is not verbatim: the words that it restates."""


@dataclass(frozen=True)
class Relation:
    """Reads as "source type target", where both ends are labels of extracted concepts."""

    source: str
    target: str
    type: str
    confidence: float
    quote: str


@dataclass(frozen=True)
class LeftOut:
    text: str
    reason: str


@dataclass(frozen=True)
class Passage:
    """A stretch of the text, to be found by a search of the sources."""

    start: int
    text: str
    encoding: Encoding
    worth: float
    """How likely it is to hold a lesson."""


@dataclass(frozen=True)
class Extraction:
    topic: str = ""
    """One verbatim line that says what was being done."""
    concepts: tuple[ExtractedConcept, ...] = ()
    """Most salient first."""
    statements: tuple[Statement, ...] = ()
    relations: tuple[Relation, ...] = ()
    open_items: tuple[str, ...] = ()
    """Unfinished work and open questions, verbatim."""
    left_out: tuple[LeftOut, ...] = ()
    passages: tuple[Passage, ...] = ()
