"""Choose a text's concepts from the scored candidates, with their aliases and evidence."""

from collections import Counter
from dataclasses import dataclass

from ingest.extraction.phrases import Mention
from ingest.extraction.results import MAX_QUOTE_CHARS, MAX_QUOTES, ExtractedConcept
from ingest.extraction.salience import Candidate
from ingest.extraction.sentences import Sentence

MIN_SALIENCE = 0.15
MIN_LIMIT = 8
WORDS_PER_CONCEPT = 25


@dataclass
class Concept:
    """A chosen phrase, with the places where it occurs."""

    label: str
    mentions: list[Mention]
    salience: float

    def as_result(self) -> ExtractedConcept:
        spellings = {mention.label.lower(): mention.label for mention in self.mentions}
        del spellings[self.label.lower()]
        # A full sentence is better evidence than the heading above it.
        by_worth = sorted(self.mentions, key=lambda m: m.sentence.node.is_label)
        quotes = tuple(dict.fromkeys(map(quote, by_worth)))[:MAX_QUOTES]
        return ExtractedConcept(self.label, tuple(spellings.values()), quotes, self.salience)


def concept_limit(text: str) -> int:
    return max(MIN_LIMIT, len(text.split()) // WORDS_PER_CONCEPT)


def choose_concepts(scored: list[tuple[float, Candidate]], limit: int) -> list[Concept]:
    """The most salient candidates, without those that only occur as part of a better one."""
    chosen: list[Concept] = []
    taken: set[tuple[Sentence, int]] = set()
    for salience, candidate in sorted(scored, key=lambda pair: -pair[0]):
        if salience < MIN_SALIENCE or len(chosen) == limit:
            break
        if all(not taken.isdisjoint(mention.places) for mention in candidate.mentions):
            continue
        taken.update(place for mention in candidate.mentions for place in mention.places)
        if twin := next((c for c in chosen if _abbreviates(c.mentions, candidate.mentions)), None):
            twin.mentions += candidate.mentions
        else:
            label = _usual_label(candidate.mentions)
            chosen.append(Concept(label, list(candidate.mentions), round(salience, 3)))
    _adopt_abbreviations(chosen, [candidate for _, candidate in scored])
    return chosen


def quote(mention: Mention) -> str:
    """The mention's sentence, or as much of it around the mention as a quote may hold."""
    text = mention.sentence.text
    start = min(mention.tokens[0].start - MAX_QUOTE_CHARS // 3, len(text) - MAX_QUOTE_CHARS)
    return text[max(start, 0) :][:MAX_QUOTE_CHARS].strip()


def _usual_label(mentions: list[Mention]) -> str:
    """The most frequent spelling. A sentence's first word does not show whether it is a name."""
    inner = [mention for mention in mentions if mention.first > 0]
    return Counter(mention.label for mention in inner or mentions).most_common(1)[0][0]


def _adopt_abbreviations(chosen: list[Concept], candidates: list[Candidate]) -> None:
    """The other half of "write-ahead log (WAL)" is an alias, however low it scored."""
    for concept in chosen:
        for candidate in candidates:
            is_new = candidate.mentions[0] not in concept.mentions
            if is_new and _abbreviates(concept.mentions, candidate.mentions):
                concept.mentions += candidate.mentions


def _abbreviates(these: list[Mention], those: list[Mention]) -> bool:
    """Whether one is the other's initials, and the text puts the two side by side."""
    short, long = sorted((these[0].label, those[0].label), key=len)
    initials = "".join(word[0] for word in long.replace("-", " ").split())
    if len(initials) < 2 or short.removesuffix("s") != initials.upper():
        return False
    return not {this.sentence for this in these}.isdisjoint(that.sentence for that in those)
