"""What a heading or a label announces."""

from functools import lru_cache

import regex

from ingest.extraction.sentences import Sentence
from ingest.outline import Node
from memory.text.inference.cues import Cues, plain_words

MAX_TITLE_WORDS = 7
OPEN = "open"

_SECTIONS = Cues(
    {
        "rejected": """rejected, alternatives, considered, discarded, ruled out, declined, options,
            proposals, ideas, suggestions""",
        OPEN: """next, todo, todos, ^ to do, to do $, open, pending, remaining, ^ action,
            ^ actions, follow up, follow ups, blockers, outstanding, unresolved, questions,
            unfinished, in progress""",
        "decision": "decision, decisions, decided, agreed",
        "convention": "convention, conventions, rules, guidelines, standards",
        "preference": "preference, preferences",
        "gotcha": "gotcha, gotchas, pitfalls, caveats, traps, warnings, quirks",
        "terminology": "glossary, terminology, terms, definitions, vocabulary",
        "correction": "correction, corrections",
        "knowledge": """learned, learnt, learnings, lessons, findings, takeaways, remember,
            remembering, insights, discoveries, root cause, constraints, facts, til, know,
            knowledge, critical context""",
        "goal": "goal, goals, objective, intent, purpose, ^ task $, request $, primary request",
        "status": """status, state, progress, done, completed, timeline, changes, changed, did,
            happened, verification, testing, current, files, accomplished, attendees, impact,
            task, request, yesterday, today, outcome, subject, present, recent""",
    }
)
_LESSONS = regex.compile(
    r"""(?:(?:key|main|my|our|new|session|important|wichtigste|gelernte|извлеч[её]нные)\ )*+
    (?:lessons?|learnings|what\ (?:i|we)\ (?:have\ )?learn(?:ed|t)
    | lektionen|lehren|erkenntnisse|gelerntes|le[cç]ons|enseignements|lecciones|aprendizajes
    | li[cç][oõ]es|aprendizados|lezioni|insegnamenti|(?:geleerde\ )?lessen|l[äæ]rdomm?[ae]r
    | lekcje|wnioski|poučení|ponaučení|opit|tanulságok|lecții|(?:öğrenilen\ |alınan\ )?dersler
    | уроки|выводы|висновки|μαθήματα|διδάγματα|לקחים|الدروس|دروس|सीख|सबक|pelajaran|bài\ học|บทเรียน
    | (?:经验|經驗)?教[训訓]|经验|学び|学んだこと|교훈|배운\ 점)
    (?:\ (?:learn(?:ed|t)|this|from|for|the|next|session|time|today|apprises|tir[ée]e?s|aprendidas
    |apprese|المستفادة))*+""",
    regex.VERBOSE,
)
_GENERIC = frozenset(
    """all analysis analyze and chronologically code concepts context conversation current details
    encountered errors files fixes intent issues key messages modified next notes optional pending
    primary problem problems request sections solving step steps summary tasks technical user
    work""".split()  # noqa: SIM905
)
_SUBTITLE = regex.compile(r" [—–(-]")
_INLINE_LABEL = regex.compile(r"\**([\p{L} -]{2,30})\**:")
_NUMBERING = regex.compile(r"^[\P{L}]++|\([^()]*+\)|[^\p{L}\p{M} ]")


def section_of(sentence: Sentence) -> str:
    """What the sentence's own label ("Next: …") or else its nearest heading announces."""
    label = _INLINE_LABEL.match(sentence.text)
    return (label and announced(label[1])) or section_above(sentence.node)


def section_above(node: Node) -> str:
    """Its own heading tells most, but all that is nested in "Next steps" is still to be done."""
    found = [announced(one.title[:200]) for one in (node, *node.ancestors()) if one.is_label]
    return next(iter(found), "") or (OPEN if OPEN in found else "")


@lru_cache(maxsize=256)
def announced(title: str) -> str:
    words = plain_words(_SUBTITLE.split(title)[0])
    # A longer heading names a subject, in which "open" or "state" is just a word.
    is_short = len(words) <= MAX_TITLE_WORDS and "`" not in words
    return next(iter(_SECTIONS.find(words)), "") if is_short else ""


def is_section(node: Node) -> bool:
    """Whether its title sorts what follows, as "Errors and fixes" does, and names no subject."""
    if not node.is_label or "`" in node.title:
        return False
    words = plain_words(_SUBTITLE.split(node.title[:200])[0])[1:-1]
    generic = [word in _GENERIC for word in words]
    if node.text.startswith("**"):  # An item's subject is set in bold too.
        return (len(words) > 1 and all(generic)) or titles_lessons(node)
    is_known = 2 * sum(generic) >= len(words) or bool(announced(node.title[:200]))
    return is_known or titles_lessons(node)


def titles_lessons(node: Node) -> bool:
    if not node.is_label:
        return False
    title = " ".join(_NUMBERING.sub("", node.title[:100].lower()).split())
    return bool(_LESSONS.fullmatch(title))
