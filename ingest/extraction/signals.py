"""The features by which a model tells lasting statements from open work and passing status."""

import regex

from ingest.extraction.sentences import Sentence
from ingest.extraction.tagging import FINITE_VERBS, NOUNS, Token
from memory.text.inference.cues import Cues, plain_words
from memory.text.inference.kind import stated_kind, wording_features

SECTIONS = Cues(
    {
        "rejected": """rejected, alternatives, considered, discarded, ruled out, declined, options,
            proposals, ideas, suggestions""",
        "open": """next, todo, todos, to do, open, pending, remaining, action, actions, follow up,
            follow ups, blockers, outstanding, unresolved, questions, unfinished""",
        "decision": "decision, decisions, decided, agreed",
        "convention": "convention, conventions, rules, guidelines, standards",
        "preference": "preference, preferences",
        "gotcha": "gotcha, gotchas, pitfalls, caveats, traps, warnings, quirks",
        "terminology": "glossary, terminology, terms, definitions, vocabulary",
        "correction": "correction, corrections",
        "lessons": """learned, learnt, learnings, lessons, findings, takeaways, remember,
            remembering, insights, discoveries, root cause, constraints, facts, til, know""",
        "status": """status, state, progress, done, completed, timeline, changes, changed, did,
            happened, verification, testing, current, files, accomplished, attendees, impact,
            goal, task, request, yesterday, today, outcome, subject, present""",
    }
)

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

_INLINE_LABEL = regex.compile(r"\**([\p{L} -]{2,30})\**:")
_PATTERNS = {
    "ticket": regex.compile(r"#\d|\b\p{Lu}{2,8}-\d{2}|\b(?:PR|MR) ?\d"),
    "clock": regex.compile(r"\b\d{1,2}:\d\d\b"),
    "tally": regex.compile(r"\d (?:out )?of (?:the )?\d|\d/\d|\bfrom \d\S{0,8} (?:\w+ )?to \d"),
}
_PRESENT_AUXILIARIES = frozenset({"is", "are", "am", "'s", "'re", "'m"})


def section_of(sentence: Sentence) -> str:
    """What the sentence's own label ("Next: …") or else its heading announces, if anything."""
    label = _INLINE_LABEL.match(sentence.text)
    for title in (label[1] if label else "", sentence.heading):
        words = plain_words(title)
        # A longer heading names a subject, in which "open" or "state" is just a word.
        if len(words) <= 7 and (sections := SECTIONS.find(words)):
            return sections[0]
    return ""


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
