"""Tell which languages a text is in, from its script, function words and spelling.

Statistical detectors do little better on a few technical words, and take 100 MB in each process.
"""

from collections import Counter
from typing import NamedTuple

import regex

from memory.text.caching import cache_words

ENGLISH, GERMAN = "english", "german"


class Language(NamedTuple):
    function_words: str
    spelling: str
    """Found in many of its words, and in hardly any English one."""
    ambiguous: str = ""
    """Function words that also mean something in English, and so are no evidence."""


# By the names of their Snowball stemmers.
_LATIN = {
    ENGLISH: Language(
        """
        the and are be been but by can could did does for from had have how if into it its not of
        on or our should than that their there they this to were what when where which who why
        with would you your
        """,
        r"(?!)",
    ),
    GERMAN: Language(
        """
        aber auch auf aus bei beim das dass dem der diese diesem diesen dieser dieses durch ein eine
        einem einen einer eines er es für gibt haben ich im ist kann können muss müssen nach noch
        oder sich sie sind soll sollen über und uns unser unsere unserem unseren unserer vom von
        wann warum welche welchem welchen welcher welches wem wenn wer werden wie wieso wir wird wo
        woher wohin wurde wurden zu zum zur
        """,
        r"[äöüß]|(?:ungen|[^lorw]ung|ionen|[hk]eit(?:en)?|lich\w{0,2}|ier(?:t|te|en)|chts?)$"
        r"|sch[lmnrw]|^(?:nicht|kein\w{0,2}|\w{2,}tags)$|daten|zeit|fehler",
        "als bin bis da den des die hat man mit um war",
    ),
    "french": Language(
        """
        à au aux avec ce ces cette dans de du elle en est et il ils je la le les nos notre nous où
        par pour pourquoi qu quand que quel quelle quelles quels qui se sont sur un une vous
        """,
        r"[èêëîôùûœ]|ées?$|eaux?$|eurs$",
        "comment des l son",
    ),
    "spanish": Language(
        """
        al como cómo con cual cuál cuando cuándo de del donde dónde el en es esta está están este
        la las los nuestra nuestro para por puede que qué quién se sus un una y
        """,
        r"ñ|ción$|ciones$|mente$|dad(?:es)?$|[ai]d[ao]s$",
        "hay lo son su",
    ),
    "portuguese": Language(
        """
        ao aos como das de é em está nas nos nossa nosso onde para pela pelo por qual quando que
        quem são se uma
        """,
        r"[ãõ]|mente$|dades?$|[ai]d[ao]s$",
        "com da dos na o os um",
    ),
    "italian": Language(
        """
        che chi con dal dei del della delle di è gli il la le nel nella nostra nostro perché qual
        quale quando si sono sul sulla un una uno
        """,
        r"zion[ei]$|mente$|ità$|aggi[oa]$",
        "come cosa da dove e lo per su",
    ),
    "dutch": Language(
        "aan bij dat de deze een en het hoe naar onze voor waar waarom wanneer welke wij wordt"
        " worden zijn",
        r"ij[dkn]|heid$|ingen$",
        "die met om op te van wat",
    ),
    "swedish": Language(
        "är att av det ett för från hur när och på som vår varför vilken vilket",
        r"å|[aeo]rna$",
        "den har med om till var vi",
    ),
    "polish": Language(
        "czy dla dlaczego gdzie jak jaki jest kiedy która które który na oraz przez są się że",
        r"[ąćęłńśźż]|ych$|cj[aei]$",
        "co po w z",
    ),
    "turkish": Language("bir bu hangi için ile mı nasıl neden nerede veya", r"[ğış]|l[ae]ri[n]?$"),
}
# A script that one stemmer serves needs no evidence.
_BY_SCRIPT = {
    "russian": "Cyrillic",
    "greek": "Greek",
    "arabic": "Arabic",
    "hindi": "Devanagari",
    "tamil": "Tamil",
    "armenian": "Armenian",
}
_RUSSIAN_FUNCTION_WORDS = """
    а бы был была были было в во где для до его её если же за зачем и из или их к как какая какие
    каким каких какое какой какую когда кто куда ли мне можно мы на нам нас наш наша наши о об он
    она они от по почему при с со так то у чем что чтобы это этот я
"""

LATIN_LANGUAGES = tuple(_LATIN)
MAX_WORDS_READ = 200

_WORD = regex.compile(r"(?<![\w./\\-])\p{Latin}{2,40}+(?![\w/\\]|\.\w)")
_SCRIPT = regex.compile("|".join(rf"(?P<{name}>\p{{{one}}})" for name, one in _BY_SCRIPT.items()))
_SPELLINGS = {name: regex.compile(language.spelling) for name, language in _LATIN.items()}
_FUNCTION_WORDS = {name: frozenset(one.function_words.split()) for name, one in _LATIN.items()}


def languages_of(text: str) -> list[str]:
    """Of those in Latin script, the likeliest first. It is empty if nothing gives one away."""
    words = _WORD.findall(text[: MAX_WORDS_READ * 10])
    votes = Counter(name for word in words if not word.isupper() for name in _votes(word.lower()))
    most = max(votes.values(), default=0)
    ranked = sorted(votes, key=lambda name: (-votes[name], LATIN_LANGUAGES.index(name)))
    return [name for name in ranked if votes[name] * 2 > most][:3]


def language_by_script(word: str) -> str | None:
    found = None if word.isascii() else _SCRIPT.match(word)
    return found.lastgroup if found else None


def function_words(language: str) -> list[str]:
    if language == "russian":
        return _RUSSIAN_FUNCTION_WORDS.split()
    return f"{_LATIN[language].function_words} {_LATIN[language].ambiguous}".split()


@cache_words
def _votes(word: str) -> tuple[str, ...]:
    by_use = tuple(name for name, words in _FUNCTION_WORDS.items() if word in words)
    return by_use or tuple(name for name, spelling in _SPELLINGS.items() if spelling.search(word))
