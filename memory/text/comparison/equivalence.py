"""The strict equivalence test. Equal texts are merged, so whatever is in doubt stays different."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from memory.text.terms import normalise

_TYPOGRAPHY = str.maketrans(
    {
        **dict.fromkeys("‘’‚ʼ", "'"),
        **dict.fromkeys("“”„", '"'),
        **dict.fromkeys("‐‑–−", "-"),
        **dict.fromkeys("\u00ad\u200b\u2060\ufeff", ""),
        "…": "...",
        # Full NFKC would go too far: it turns 10² into 102.
        **{
            chr(code): unicodedata.normalize("NFKC", chr(code))
            for code in (*range(0xFF01, 0xFF5F), *range(0xFB00, 0xFB07))
        },
    }
)
_CODE_BLOCK = re.compile(r"^ *```.*\n|:\r?\n[ \t]+\S", re.MULTILINE)
_QUOTED = r"""`[^`]+`|"[^"]*"|(?<!\w)'[^']*'(?!\w)"""
_LITERAL = re.compile(f"({_QUOTED})")
_WORD = re.compile(rf"(?:{_QUOTED}|\S)+")
_CODE_SPAN = re.compile(r"`([^`]+)`")
_EMPHASIS = re.compile(
    r"(?<![^\s(])(\*{1,3}|_)(?=[^\W_])([^*_]+)(?<![\s/])\1(?=[.,:;!?)]?(?:\s|$))"
)
_LEAD_IN = re.compile(r"^(?:[-*•] +(?=[^\W\d_]{2}))?(?:(?:note|fyi|reminder): +)?", re.IGNORECASE)
_FULL_STOP = re.compile(r"""(?<=[\w)\]`"'%+#])[.。]\Z""")

_CASE_MATTERS = re.compile(
    r"""
    [_\\=$@~{<\[/] | \w[.:(]+\w | \w\(\) | (?<!\w)[-+.%:][A-Za-z]   # code, paths, flags, formats
    | ^\W*[a-z]{2,}[A-Z]                                            # camelCase
    | (?<![A-Za-z])(?:[KMGT]i?b(?:ps)?|[kKMGT]Bps|m[A-Z]z?)(?![A-Za-z])  # Mb is no MB, mW no MW
    | \d[MB](?![A-Za-z])                                            # 500M is no 500m
    """,
    re.VERBOSE,
)
_ACRONYM_PAIR = re.compile(r"[A-Z]{1,4}/[A-Z]{1,4}\W?")
_CONTRACTIONS = {
    "can't": "can not",
    "cannot": "can not",
    "won't": "will not",
    "i'm": "i am",
    **{
        f"{verb}n't": f"{verb} not"
        for verb in "do does did is are was were has have had should would could must need".split()  # noqa: SIM905
    },
    **{
        f"{pronoun}'{short}": f"{pronoun} {verb}"
        for pronoun in ("i", "we", "you", "they", "it")
        for short, verb in (("re", "are"), ("ve", "have"), ("ll", "will"))
    },
}
_IS_OR_HAS = frozenset({"it's", "that's", "there's"})
_PARTICIPLE = re.compile(r".*(?:ed|en|wn|ne)\W*|got|run|set|built|made|left|lost|sent|read|hit")
# "Few" is not "a few", "an owner" is not "the owner", and in "plan a" the letter is a name.
_KEEPS_ARTICLE_BEFORE = frozenset(
    "few little most least last next number is are was has and or to in on for not".split()  # noqa: SIM905
)
_KEEPS_A_AFTER = frozenset(
    """
    is are was were be been as not plan option team type class group variant version column phase
    tier zone cluster server node service region variable model case step appendix key
    """.split()  # noqa: SIM905
)
# In Ruby and Rust these end in an exclamation mark that is part of the name.
_BANG_NAMES = frozenset("save create update destroy delete merge panic println todo".split())  # noqa: SIM905


class _Word(NamedTuple):
    text: str
    is_prose: bool
    """Otherwise it is quoted, or a name, and nothing about it may change."""


def fingerprint(text: str) -> int:
    """The canonical form as a signed 64-bit number."""
    encoded = canonical(text).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(encoded, digest_size=8).digest(), signed=True)


@lru_cache(maxsize=8)  # A write compares one text several times.
def canonical(text: str) -> str:
    """A form that two texts share only if they certainly say the same.

    Fingerprints are stored, so a change here needs a migration that computes them again.
    """
    text = plain_typography(text).strip()
    if _CODE_BLOCK.search(text):  # Line breaks and indentation may be syntax.
        return "\n".join(line.rstrip() for line in text.splitlines())
    text = _without_final_stop(_LEAD_IN.sub("", _without_emphasis(text)))
    return " ".join(_plain_wording(_words(text)))


def plain_typography(text: str) -> str:
    return text if text.isascii() else normalise("NFC", text.translate(_TYPOGRAPHY))


def _without_emphasis(text: str) -> str:
    if "*" not in text and "_" not in text:
        return text
    parts = _LITERAL.split(text)
    parts[::2] = [_EMPHASIS.sub(r"\2", prose) for prose in parts[::2]]
    return "".join(parts)


def _without_final_stop(text: str) -> str:
    """The dot of `git add .` and the mark of `save!` stay."""
    words = text.rsplit(maxsplit=2)
    if text.endswith("!") and len(words) == 3:
        last = words[-1][:-1]
        return text[:-1] if last.isalnum() and last.lower() not in _BANG_NAMES else text
    return text[:-1] if _FULL_STOP.search(text[-2:]) else text


def _words(text: str) -> list[_Word]:
    words = []
    is_shouted = text.isupper()
    for position, word in enumerate(_WORD.findall(text)):
        if not word.isalnum() and _LITERAL.search(word):
            words.append(_Word(_CODE_SPAN.sub(r"\1", word), is_prose=False))
        else:
            is_name = word == "A" and position > 0 and not is_shouted
            words.append(_Word(_fold_case(word), is_prose=not is_name))
    return words


def _fold_case(word: str) -> str:
    if word.islower() or (_CASE_MATTERS.search(word) and not _ACRONYM_PAIR.fullmatch(word)):
        return word
    return word.lower()


def _plain_wording(words: list[_Word]) -> Iterator[str]:
    """Spell out contractions and drop the articles that say nothing."""
    texts = [*(word.text for word in words), ""]
    has_letter_names = any(text.rstrip(".,;:") == "b" for text in texts)
    previous = ""
    for (text, is_prose), following in zip(words, texts[1:], strict=True):
        if not is_prose or (text == "a" and has_letter_names):
            previous = text
        elif text in _IS_OR_HAS and not _PARTICIPLE.fullmatch(following):
            previous = f"{text[:-2]} is"
        elif _is_idle_article(previous.rpartition(" ")[2], text, following):
            continue
        else:
            previous = _CONTRACTIONS.get(text, text)
        yield previous


def _is_idle_article(before: str, word: str, after: str) -> bool:
    if word not in ("the", "a", "an") or not after or after in _KEEPS_ARTICLE_BEFORE:
        return False
    if word == "the":
        return True
    # No article stands before a plural or a verb: "A records", "A depends on it".
    is_plural = after.endswith("s") and not after.endswith("ss")
    return after[0].isalpha() and not is_plural and before not in _KEEPS_A_AFTER
