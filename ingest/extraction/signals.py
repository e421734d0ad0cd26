"""The features by which a model tells lasting statements from open work and passing status."""

import regex

from ingest.extraction.sections import section_of
from ingest.extraction.sentences import Sentence
from ingest.extraction.tagging import FINITE_VERBS, NOUNS, Token
from memory.text.inference.cues import Cues
from memory.text.inference.kind import stated_kind, wording_features

PASSING_CUES = Cues(
    {
        "now": """now, right now, currently, at the moment, atm, so far, for now, still, just,
            already, again, as of, at present, temporarily, meanwhile, in progress, underway""",
        "dated": """today, yesterday, tomorrow, tonight, this morning, this afternoon, this evening,
            last night, overnight, this week, last week, next week, this sprint, next sprint,
            this session, ago, earlier, later, soon, shortly, eod, eta, this time, this month""",
        "weekday": "monday, tuesday, wednesday, thursday, friday, saturday, sunday, weekend",
        "speaker": "i, me, my",
        "progress": """green, red, passing, passed, failing, failed, merged, pushed, deployed, done,
            finished, completed, fixed, resolved, ready, opened, closed, landed, shipped, wip,
            reverted, rebased, committed, approved, recovered, halfway, on track, queued, healthy,
            draft, in review, for review, is up, is down, is back""",
        "impression": "looks, looked, looking, seems, seemed, fine, good, i think, probably, hmm",
        "pleasantry": """thanks, thank, thx, cheers, sorry, apologies, apologise, apologize, hello,
            hi, hey, ^ morning, good morning, welcome, good luck, regards, great work, nice work,
            sounds good, hope, happy to, glad, let me know, feel free, ping me, no worries, ^ great,
            ^ perfect, ^ nice, ^ awesome, ^ cool, ^ sure, got it, ^ noted, ^ understood, bye""",
        "narration": "let me, i will, i am going to, here is, here are, below, attached, following",
    }
)

_PATTERNS = {
    "ticket": regex.compile(r"#\d|\b\p{Lu}{2,8}-\d{2}|\b(?:PR|MR) ?\d"),
    "clock": regex.compile(r"\b\d{1,2}:\d\d\b"),
    "tally": regex.compile(r"\d (?:out )?of (?:the )?\d|\d/\d|\bfrom \d\S{0,8} (?:\w+ )?to \d"),
}
_PRESENT_AUXILIARIES = frozenset({"is", "are", "am", "'s", "'re", "'m"})


def sentence_features(sentence: Sentence) -> dict[str, float]:
    tokens = sentence.tokens
    names = [*PASSING_CUES.find(sentence.words), f"starts:{tokens[0].tag[:3]}"]
    names += [name for name, pattern in _PATTERNS.items() if pattern.search(sentence.text)]
    tenses = _tenses(tokens)
    names += [f"main:{tenses[0]}", *(f"tense:{tense}" for tense in tenses)]
    if section := section_of(sentence):
        names.append(f"under:{section if section in ('open', 'status') else 'knowledge'}")
    if kind := stated_kind(sentence.words):
        names.append("stated:task" if kind == "task" else "stated:knowledge")
    if any(token.tag == "NNP" for token in tokens):
        names.append("name")
    return {
        **wording_features(sentence.text, sentence.words),
        **dict.fromkeys(names, 1.0),
        "length": min(len(tokens), 20) / 10,
        "nouns": min(sum(token.tag in NOUNS for token in tokens), 6) / 3,
    }


def _tenses(tokens: list[Token]) -> list[str]:
    """The tense of each clause. What lasts is mostly said in the simple present."""
    tenses = []
    for position, token in enumerate(tokens):
        if token.tag in FINITE_VERBS or (token.tag == "VB" and position < 2):
            following = (
                later for later in tokens[position + 1 : position + 4] if later.tag != "RB"
            )
            tenses.append(_tense(token, next(following, token)))
    return tenses or ["none"]


def _tense(verb: Token, following: Token) -> str:
    if verb.tag == "MD":
        return "future" if verb.word in ("will", "'ll", "wo") else "modal"
    if verb.tag in ("VBD", "VB"):
        return "past" if verb.tag == "VBD" else "imperative"
    if verb.word in _PRESENT_AUXILIARIES:
        return {"VBG": "progressive", "VBN": "passive"}.get(following.tag, "copula")
    is_perfect = verb.word in ("has", "have", "'ve") and following.tag == "VBN"
    return "perfect" if is_perfect else "present"
