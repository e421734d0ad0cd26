"""Make sure that a statement can be understood without the text around it."""

from ingest.extraction.sentences import Sentence
from ingest.extraction.tagging import NOUNS, Token

_PRONOUNS = frozenset({"it", "its", "they", "them", "their", "he", "she", "his", "her", "him"})
_POINTERS = frozenset({"this", "that", "these", "those", "both", "neither"})
_CONNECTIVES = frozenset({"otherwise", "therefore", "hence", "thus", "then"})
# "This repo" is where the memory is kept, so it needs no introduction.
_SURROUNDINGS = frozenset({"project", "repo", "repository", "codebase", "team", "company", "app"})
_EMPTY_IT_VERBS = frozenset({"turns", "turned", "takes"})


def leans_on_context(sentence: Sentence) -> bool:
    """Whether it points at something before it names anything."""
    tokens = sentence.tokens
    if tokens[0].word in _CONNECTIVES:
        return True
    has_label = any(token.text == ":" for token in tokens[1:3])
    for position, token in enumerate(tokens):
        if _points_back(tokens, position):
            return True
        if token.tag in NOUNS and not (has_label and position == 0 and token.tag != "NNP"):
            return False
    return True


def _points_back(tokens: list[Token], position: int) -> bool:
    word, following = tokens[position].word, tokens[position + 1 : position + 6]
    if word == "it":
        return not _is_empty_it(following)
    if word not in _POINTERS:
        return word in _PRONOUNS
    if not following:
        return True
    if following[0].word in _SURROUNDINGS or word in ("both", "neither"):
        return following[0].tag.startswith(("VB", "MD"))
    # After a verb, "that" usually opens a clause: "We learned that…".
    opens_clause = word == "that" and position > 0 and following[0].tag not in ("SYM", "IN", "RB")
    return not opens_clause


def _is_empty_it(following: list[Token]) -> bool:
    """As in "It turns out that…", "It is safe to…" and "It was decided that…"."""
    words = [token.word for token in following]
    if words and words[0] in _EMPTY_IT_VERBS:
        return True
    return words[:1] in (["is"], ["was"], ["'s"]) and bool({"to", "that"} & set(words[2:4]))
