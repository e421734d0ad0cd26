"""Split a sentence into tokens and give each a Penn Treebank part of speech."""

from dataclasses import dataclass

import regex

from ingest.extraction.lexicon import can_be_verb, usual_tag
from memory.text.terms import STOP_WORDS

NOUNS = frozenset({"NN", "NNS", "NNP", "NNPS"})
FINITE_VERBS = frozenset({"VBZ", "VBP", "VBD", "MD"})

_TOKEN = regex.compile(
    r"""(?P<code>`[^`\n]{1,200}`)
    | (?P<link>https?://[^\s)>]++)
    | \p{L}{1,6}(?=n['’]t\b) | n['’]t\b | (?<=\w)['’](?:s|re|ve|ll|d|m)\b
    | (?:(?<!\S)(?:--|[./@]))? \w++ (?:(?:[-./@&]|::)\w++)*+ (?:\+\+?\d*+(?!\w)|\#|\(\))?
    | [-=]> | [^\s*]""",
    regex.VERBOSE,
)
_IDENTIFIER = regex.compile(r"_|\p{Ll}\p{Lu}|\p{L}\p{L}(?:\.|::)\p{L}\p{L}|^[-./]+\w|\(\)|\+\+|\w#")
_QUANTITY = regex.compile(
    r"Q[1-4]|\d[\d.,/-]*+(?:\p{Ll}{1,3}|[KMGT]B?|-\p{L}+)?|(?=.*\d)[\da-f-]{7,}"
)
_AUXILIARIES = frozenset(
    "am are be been being did do does had has have is was were 'm 're 's 've".split()  # noqa: SIM905
)
_INTERJECTIONS = frozenset(
    """ah btw cheers fwiw fyi hello hey hi hm hmm imo lgtm lol nah nope oh ok okay oops thanks thx
    ugh wow yeah yep yes""".split()  # noqa: SIM905
)
_SUBJECTS = frozenset({"i", "we", "you", "they"})
_CLAUSE_OPENERS = frozenset(
    ", ; : ( — - because but if once since so that unless until when whereas which while".split()  # noqa: SIM905
)
_BEFORE_NOUN = frozenset({"DT", "PRP$", "POS", "JJ", "IN", "CD"})
_BEFORE_OBJECT = frozenset({"DT", "PRP", "PRP$", "CD", "NNP"})
_SUFFIX_TAGS = (
    (("ly",), "RB"),
    (("ed",), "VBN"),
    (("ing",), "VBG"),
    (("able", "ible", "al", "ive", "ous", "less", "ful", "ic"), "JJ"),
    (("ss", "us", "is"), "NN"),
    (("s",), "NNS"),
)


@dataclass(slots=True)
class Token:
    text: str
    start: int
    end: int
    word: str
    """In lower case."""
    tag: str
    is_code: bool = False
    """In backticks, or spelt like an identifier."""


_EDGE = Token("", 0, 0, "", "")


def tag(sentence: str) -> list[Token]:
    tokens = [_look_up(match) for match in _TOKEN.finditer(sentence)]
    is_title = sum(token.text.istitle() for token in tokens) > max(2, 0.6 * len(tokens))
    for position, token in enumerate(tokens):
        if is_title or position == 0 or tokens[position - 1].text in (":", "-", "—"):
            _ignore_capital(token)
    _resolve_nouns_and_verbs(tokens)
    return tokens


def _look_up(match: regex.Match[str]) -> Token:
    text = match[0]
    word = text.lower().replace("’", "'")
    is_code = bool(match["code"] or (not match["link"] and _IDENTIFIER.search(text)))
    if is_code:
        part = "NNP"
    elif match["link"] or not any(map(str.isalnum, text)):
        part = "SYM"
    elif word in _INTERJECTIONS:
        part = "UH"
    elif _QUANTITY.fullmatch(text):
        part = "CD"
    elif text != text.lower() and word not in STOP_WORDS:
        part = "NNP"
    else:
        part = _word_tag(word)
    return Token(text, match.start(), match.end(), word, part, is_code)


def _word_tag(word: str) -> str:
    if word == "i":
        return "PRP"
    if known := usual_tag(word):
        return known
    if "-" in word:
        return "NN" if _word_tag(word.rpartition("-")[2]) in NOUNS else "JJ"
    if word.startswith(("re", "de", "un")) and usual_tag(word[2:]).startswith("VB"):
        return usual_tag(word[2:])
    return next((part for endings, part in _SUFFIX_TAGS if word.endswith(endings)), "NN")


def _ignore_capital(token: Token) -> None:
    """A capital that only opens a sentence does not make a name."""
    is_plural = token.word.endswith("s") and usual_tag(token.word[:-1]) in ("NN", "VB")
    is_word = is_plural or usual_tag(token.word) or token.word.endswith(("ed", "ing", "ly"))
    if token.text[1:].islower() and not token.is_code and token.tag == "NNP" and is_word:
        token.tag = _word_tag(token.word)


def _resolve_nouns_and_verbs(tokens: list[Token]) -> None:
    """Technical English uses most words as both: "the build caches", "the cache builds"."""
    before, has_verb = _EDGE, False
    for position, token in enumerate(tokens):
        ahead = tokens[position + 1 : position + 9] or [_EDGE]
        if token.word in _CLAUSE_OPENERS or token.word in ("and", "or"):
            has_verb = has_verb and token.word in ("and", "or")
        elif token.word not in _AUXILIARIES:
            token.tag = _in_context(token, before, ahead, has_verb=has_verb)
        has_verb = has_verb or token.tag in FINITE_VERBS or token.tag == "VB"
        if token.tag != "RB" or token.word in ("not", "n't", "never", "always", "please"):
            before = token


def _in_context(token: Token, before: Token, ahead: list[Token], *, has_verb: bool) -> str:
    if token.tag in ("VB", "VBP", "NN"):
        return _base_form(token, before, ahead, has_verb=has_verb)
    if token.tag in ("VBZ", "NNS"):
        return _s_form(token, before, ahead, has_verb=has_verb)
    if token.tag in ("VBD", "VBN"):
        return _past_form(token, before, ahead, has_verb=has_verb)
    if token.tag == "VBG" and before.word not in _AUXILIARIES:
        is_whole = before.tag in ("IN", "CC", "SYM") and ahead[0].tag in ("", "SYM", "CC")
        is_thing = is_whole or before.tag in ("DT", "JJ", "NN", "NNP") or _is_finite(ahead[0])
        return "NN" if is_thing and ahead[0].tag not in _BEFORE_OBJECT else "VBG"
    return token.tag


def _base_form(token: Token, before: Token, ahead: list[Token], *, has_verb: bool) -> str:
    usually_verb = token.tag != "NN"
    if not usually_verb and not can_be_verb(token.word):
        return "NN"
    if before.word in _SUBJECTS or (before.tag == "NNS" and not has_verb):
        return "NN" if _is_finite(ahead[0]) and not usually_verb else "VBP"
    if before.tag in ("MD", "RB") or before.word in ("do", "does", "did", "please"):
        return "VB"
    takes_object = ahead[0].tag in _BEFORE_OBJECT
    if _opens_clause(before) or before.tag in ("TO", "CC"):
        is_verb = takes_object or (usually_verb and not _is_finite(ahead[0])) or token.word == "use"
        return "VB" if is_verb else "NN"
    is_in_phrase = before.tag in _BEFORE_NOUN or before.tag in NOUNS or before.tag.startswith("VB")
    return "NN" if is_in_phrase else token.tag


def _s_form(token: Token, before: Token, ahead: list[Token], *, has_verb: bool) -> str:
    if before.word in ("it", "he", "she", "which", "that", "this", "never", "always"):
        return "VBZ"
    if before.tag not in NOUNS or _is_finite(ahead[0]):
        may_be_verb = before.tag == "CC" or before.word in (",", ":")
        return token.tag if may_be_verb and not _is_finite(ahead[0]) else "NNS"
    if token.tag == "VBZ":
        return "NNS" if has_verb and ahead[0].tag in ("", "SYM", "IN", "CC") else "VBZ"
    bases = (token.word[:-1], token.word[:-2], token.word[:-3] + "y")
    if not any(len(base) > 2 and can_be_verb(base) for base in bases):
        return "NNS"
    needs_verb = not has_verb and ahead[0].tag not in ("", "SYM") and not _verb_follows(ahead)
    return "VBZ" if needs_verb or ahead[0].word in ("the", "a", "an") else "NNS"


def _past_form(token: Token, before: Token, ahead: list[Token], *, has_verb: bool) -> str:
    if before.word in _AUXILIARIES or before.word in ("not", "n't", "never", "always"):
        return "VBN"
    if before.tag == "PRP" or (before.tag in NOUNS and not has_verb and not _verb_follows(ahead)):
        return "VBD"
    if _opens_clause(before) and not _verb_follows(ahead):
        return "VBD"
    return "JJ" if ahead[0].tag in NOUNS and before.tag not in NOUNS else "VBN"


def _opens_clause(before: Token) -> bool:
    return before is _EDGE or (before.tag == "SYM" and before.word in _CLAUSE_OPENERS)


def _is_finite(token: Token) -> bool:
    return token.tag in ("MD", "VBZ", "VBP") or token.word in ("was", "were", "had", "did")


def _verb_follows(ahead: list[Token]) -> bool:
    """Whether the clause's own verb is still to come."""
    for token in ahead:
        if token.word in _CLAUSE_OPENERS or token.tag in ("CC", "TO", "DT", "WRB"):
            return False
        if _is_finite(token):
            return True
    return False
