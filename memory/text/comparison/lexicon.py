"""General English words that signal a negation, a change, a quantity or an opposite."""

from memory.text.comparison import translations
from memory.text.terms import STOP_WORDS, stem


def words(*texts: str) -> frozenset[str]:
    return frozenset(" ".join(texts).split())


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


def _by_first_word(groups: str) -> dict[str, str]:
    return {word: group.split()[0] for group in groups.split(",") for word in group.split()}


NEGATIONS = words(
    "not no never nobody nothing none neither cannot non avoid without unless stopped",
    translations.NEGATIONS,
)
CHANGE_WORDS = words(
    """
    now anymore instead replaced replaces moved switched migrated changed renamed upgraded
    downgraded raised lowered increased decreased reduced bumped rewritten superseded became
    actually correction extended shortened reverted cut fixed
    """,
    translations.CHANGE_WORDS,
)
REPLACING = _stems(
    """
    replaced moved switched migrated changed upgraded downgraded raised lowered increased decreased
    reduced bumped extended shortened
    """
)
LINKS = words("from to by for in on at with into of as than versus when if")
AUXILIARIES = words(
    "is are was were has have must should can cannot may will do does", translations.AUXILIARIES
)
ARTICLES = words("the a an our all", translations.ARTICLES)
# A sentence that starts with one of these has no subject that could tell it from another.
OPENERS = words(
    "we i you always never do please use prefer avoid run set keep put", translations.OPENERS
)

# Words that a rewording swaps freely, so that they say little about what is meant.
FILLERS = (
    STOP_WORDS
    | LINKS
    | words(translations.FILLERS, translations.OPENERS, translations.AUXILIARIES)
    | words(
        """
        always every each per must may might shall please note fyi remember currently still only
        via within during through until since up out make sure ensure rather yet whenever everyone
        anyone someone onto
        """
    )
)
LIGHT_VERBS = _stems(
    """
    use run ran keep kept store live get give take go goes come happen hold held set put find
    handle done perform execute serve send sent receive occur located based want like start begin
    provide contain work write written built prefer choose chose pick
    """
)
LIGHT_NOUNS = _stems("value time limit most least interval number")

# With these, one more object or place contradicts nothing.
OPEN_ENDED = _stems(
    """
    can may also support available include accept allow call depend need require manage own know
    like love enjoy visit speak attend met meet bought buy contain cover provide offer expose
    import emit install add added create review mention see maintain
    """
)
# With these, a thing is in one place at a time.
PLACED = _stems("live work based located born hosted study")
# With these, another subject does.
EXCLUSIVE = _stems("own owner maintain maintainer lead responsible charge default primary")
RESTRICTIONS = _stems("only just solely")
ENVIRONMENTS = _stems("production prod staging development dev qa sandbox preview demo")

# Each line has the words for one quality, then those for its opposite.
_OPPOSITES = """
    allow permit fine ok okay acceptable / forbid forbidden prohibit ban disallow
    possible able / impossible unable
    enable / disable off
    require mandatory need necessary compulsory / optional unnecessary
    support available / deprecate unsupported unavailable discontinue retire removed dropped
    include / exclude omit skip ignore
    accept / reject refuse deny decline
    visible show shown / hidden hide invisible
    true / false
    public / private
    automatic automatically auto / manual manually
    synchronous synchronously / asynchronous asynchronously async
    before prior / after
    above over exceed more greater larger higher / below under less fewer smaller lower
    ascending / descending
    newest latest / oldest earliest
    open / closed
    succeed pass / fail
    internal / external
    fast faster / slow slower
    short brief concise terse / long detailed verbose
    singular / plural
    lowercase / uppercase
    stateful / stateless
    same shared / separate different dedicated
    online / offline
    eager / lazy lazily
"""
POLES = {
    stem(word): (stem(line.split()[0]), is_opposite)
    for line in _OPPOSITES.strip().splitlines()
    for is_opposite, side in zip((False, True), line.split("/"), strict=True)
    for word in side.split()
}
"""For a stem: the quality that it speaks of, and whether it names the opposite."""
SWITCHES = _stems("allow possible enable require support include accept visible true")
"""Qualities whose opposite is a plain negation: "X is disabled" denies "we use X"."""
NEGATING_PREFIXES = ("un", "in", "im", "non", "dis", "de", "ir")

QUANTITIES = _by_first_word(
    """
    0 zero, 1 one once single, 2 two twice, 3 three, 4 four, 5 five, 6 six, 7 seven, 8 eight,
    9 nine, 10 ten, 11 eleven, 12 twelve, 15 fifteen, 16 sixteen, 20 twenty, 30 thirty, 40 forty,
    50 fifty, 60 sixty, 90 ninety, 100 hundred, unlimited infinite forever indefinitely,
    millisecond milliseconds ms, second seconds s sec secs, minute minutes min mins,
    hour hours h hr hrs hourly, day days d daily night nightly, week weeks weekly,
    month months monthly, quarter quarterly, year years yearly annually,
    kb kilobyte kilobytes kib, mb megabyte megabytes mib, gb gigabyte gigabytes gib,
    tb terabyte terabytes tib,
    monday mondays, tuesday tuesdays, wednesday wednesdays,
    thursday thursdays, friday fridays, saturday saturdays, sunday sundays
    """
) | _by_first_word(translations.QUANTITIES)
_MILLISECONDS = {
    "millisecond": 1,
    "second": 1_000,
    "minute": 60_000,
    "hour": 3_600_000,
    "day": 86_400_000,
    "week": 604_800_000,
    "month": 2_628_000_000,
    "quarter": 7_884_000_000,
    "year": 31_536_000_000,
}
_KILOBYTES = {"kb": 1, "mb": 1e3, "gb": 1e6, "tb": 1e9}
UNITS = {
    **{unit: ("duration", float(size)) for unit, size in _MILLISECONDS.items()},
    **{unit: ("size", size) for unit, size in _KILOBYTES.items()},
}
"""For a unit: what it measures, and how much of it."""
