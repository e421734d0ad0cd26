"""Stage 1: read what a query asks for. No query is malformed; what is not syntax is words."""

from dataclasses import dataclass
from datetime import datetime

import regex

from memory.kinds import Kind
from memory.recall.dates import Period, find_period
from memory.text.forms import EXACT, Forms, sought
from memory.text.languages import ENGLISH, languages_of
from memory.text.terms import fold, stem, terms

EVERYTHING = "*"
MAX_ALTERNATIVES = 8
MAX_TERMS = 48
MAX_FORMS = 200
MAX_WORDS = 120
MAX_PHRASES = 4
TERMS_PER_KIND = 3

_KIND_WORDS = {
    Kind.DECISION: "decided decision chose chosen agreed adr",
    Kind.PREFERENCE: "prefer preference",
    Kind.CONVENTION: "convention rule guideline pattern",
    Kind.GOTCHA: "gotcha bug issue error problem pitfall caveat",
    Kind.CORRECTION: "correction mistake",
    Kind.TERMINOLOGY: "terminology glossary jargon",
    Kind.PROCEDURE: "procedure workflow process runbook howto",
    Kind.FACT: "fact",
    Kind.TASK: "task todo",
    Kind.EPISODE: "episode",
}
_KIND_OF_TERM = {stem(word): kind for kind, words in _KIND_WORDS.items() for word in words.split()}
# Words that ask for a list without saying of what: "show recent decisions".
_LISTING_TERMS = frozenset(
    terms("recent recently latest past known open show list team made happened learned anything")
)
_KIND_PLURAL = f"(?:{'|'.join(' '.join(_KIND_WORDS.values()).split())})e?s"
_KINDS_ENUMERATED = regex.compile(rf"\b{_KIND_PLURAL}(?:,|,? and|,? or)? {_KIND_PLURAL}\b", regex.I)

_QUOTED = regex.compile(r'["“]([^"“”\n]{1,200})["”]')
_OR = regex.compile(r'"[^"\n]{0,200}"(*SKIP)(*FAIL)|(?<=\s)OR(?=\s)')
_PATH = regex.compile(r"[^/\\]*[/\\].*")
_WORD = regex.compile(r"\w{4,200}", regex.ASCII)
# GitHub and iOS are names, not code, so a change of case alone does not make an identifier.
_CODE_LIKE = regex.compile(
    r"[^_]_[^_]|[A-Za-z]\d{3}|^[a-z]{2,}[A-Z][a-z]|(?:[A-Z][a-z]+){3}|[a-z](?:Error|Exception)$"
)
_PROPER_NOUN = regex.compile(r"(?<=[\p{Ll},] )\p{Lu}\p{Ll}{2,40}\b")
_EXACT_TERM = regex.compile(rf"{EXACT}|\w*?\d{{3}}")
_ASKS_WHEN = regex.compile(
    r"\s*(?:when|how long|(?:what|which) (?:year|month|day|date))\b", regex.I
)


@dataclass(frozen=True)
class Query:
    """One thing to search for. A request's query may have several of these as alternatives."""

    text: str
    terms: tuple[str, ...]
    forms: tuple[Forms, ...]
    """For each term, what stands for it in the index."""
    subject_terms: tuple[str, ...]
    """The terms that name neither a kind nor a date."""
    identifiers: tuple[str, ...]
    names: tuple[str, ...]
    """The terms that are proper nouns of an English query."""
    exact: tuple[str, ...]
    """The terms that are versions, dates, addresses, ports, paths or codes."""
    phrases: tuple[str, ...]
    kinds: frozenset[Kind]
    lists_kinds: bool
    """Whether it enumerates kinds beside its subject, as "decisions and bugs in billing" does."""
    period: Period | None
    asks_when: bool

    @property
    def is_listing(self) -> bool:
        """Whether it names only kinds or a period, as "decisions last week" does."""
        return bool(self.kinds or self.period) and not self.subject_terms and not self.phrases

    @property
    def wording(self) -> str:
        return wording(self.text)


def parse(text: str, now: datetime) -> list[Query]:
    return [_parse_one(part, now) for part in alternatives(text)]


def wording(text: str) -> str:
    """What the model reads. Pasted output has its point at the start or at the end."""
    return " ".join(_both_ends(text.split(), MAX_WORDS))


def alternatives(text: str) -> list[str]:
    parts = [part.strip() for part in _OR.split(text) if part.strip()]
    if not 1 <= len(parts) <= MAX_ALTERNATIVES:
        parts = [text]
    if len(parts) == 1:
        parts += _focal_points(text)
    return list(dict.fromkeys(parts))[:MAX_ALTERNATIVES]


def directory_names(text: str) -> set[str]:
    """The whole query, and every ending of each of its paths, as a namespace might be named."""
    names = {text.strip().lower()}
    for path in paths_asked_about(text.lower()):
        segments = _segments(path.removesuffix(".git"))[-6:]
        names.update("/".join(segments[start:]) for start in range(len(segments)))
    return names


def paths_asked_about(text: str) -> list[str]:
    """Only if the query is mostly paths, and not a question that happens to hold one."""
    words = text.split()
    paths = [word for word in words if _PATH.fullmatch(word)]
    return paths[:MAX_WORDS] if len(paths) * 2 >= len(words) else []


def _focal_points(text: str) -> list[str]:
    """Parts that say more alone than the whole: each path's end, or a traceback's last line."""
    if paths := paths_asked_about(text):
        return [ending for path in paths if (ending := "/".join(_segments(path)[-2:]))]
    lines = text.strip().splitlines()
    return [lines[-1].strip()] if len(lines) > 2 and len(lines[-1].split()) > 2 else []


def _parse_one(text: str, now: datetime) -> Query:
    forms = sought(text)
    found = _both_ends(list(forms), MAX_TERMS)
    period = find_period(text[:1000], now)
    not_subjects = _LISTING_TERMS.union(_KIND_OF_TERM, sought(period.phrase) if period else ())
    subject_terms = tuple(term for term in found if term not in not_subjects)
    codes = [terms(word)[-1:] for word in set(_WORD.findall(text)) if _CODE_LIKE.search(word)]
    identifiers = _both_ends(sorted({term for code in codes for term in code}), MAX_TERMS)
    phrases = [" ".join(fold(phrase).split()) for phrase in _QUOTED.findall(text)[:MAX_PHRASES]]
    every_term = tuple(dict.fromkeys([*found, *identifiers]))
    return Query(
        text=text,
        terms=every_term,
        forms=_bounded([forms.get(term, {term: 1.0}) for term in every_term]),
        names=tuple(term for term in _names(text) if term in subject_terms),
        exact=tuple(term for term in found if _EXACT_TERM.match(term)),
        subject_terms=subject_terms,
        identifiers=tuple(identifiers),
        phrases=tuple(filter(None, phrases)),
        kinds=_kinds_named(text, len(subject_terms)),
        lists_kinds=bool(_KINDS_ENUMERATED.search(text[:1000])),
        period=period,
        asks_when=bool(_ASKS_WHEN.match(text)),
    )


def _names(text: str) -> list[str]:
    is_english = languages_of(text)[:1] == [ENGLISH]
    return terms(" ".join(_PROPER_NOUN.findall(text[:1000]))) if is_english else []


def _bounded(forms: list[Forms]) -> tuple[Forms, ...]:
    """Each form is a look-up in every namespace. A term's own form is its last."""
    each = MAX_FORMS // max(len(forms), 1)
    return tuple(dict(list(one.items())[-each:]) for one in forms)


def _kinds_named(text: str, subject_terms: int) -> frozenset[Kind]:
    """In a long query such as "add error handling to the form", a kind's word is only a word."""
    words = (stem(word) for word in regex.findall(r"\w+", text[:1000].lower()))
    kinds = frozenset(_KIND_OF_TERM[word] for word in words if word in _KIND_OF_TERM)
    return kinds if subject_terms <= TERMS_PER_KIND * len(kinds) else frozenset()


def _segments(path: str) -> list[str]:
    return [segment for segment in regex.split(r"[/\\]", path) if segment]


def _both_ends(items: list[str], most: int) -> list[str]:
    return items if len(items) <= most else [*items[: most // 2], *items[-most // 2 :]]
