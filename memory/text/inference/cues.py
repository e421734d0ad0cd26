"""Groups of English wordings that hint at what a sentence does. Fitted models weigh them."""

from collections import defaultdict
from collections.abc import Mapping

import regex

MAX_CHARS = 600

_WORD = regex.compile(r"\w+|[:=`\"“]")
_CONTRACTIONS = {
    "’": "'",
    "can't": "can not",
    "cannot": "can not",
    "won't": "will not",
    "let's": "let us",
    "n't": " not",
    "'ll": " will",
    "'ve": " have",
    "'re": " are",
    "'m": " am",
    "'d": " would",
}


def plain_words(text: str) -> list[str]:
    """The opening words in lower case and without contractions, between `^` and `$`."""
    text = text[:MAX_CHARS].lower()
    for short, long in _CONTRACTIONS.items():
        text = text.replace(short, long)
    return ["^", *_WORD.findall(text), "$"]


class Cues:
    """Named groups of comma-separated phrases, spelt as `plain_words` gives them."""

    def __init__(self, groups: Mapping[str, str]) -> None:
        self._by_first_word: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
        for name, phrases in groups.items():
            for phrase in map(str.split, phrases.split(",")):
                self._by_first_word[phrase[0]].append((phrase, name))

    def find(self, words: list[str]) -> list[str]:
        """The group of each phrase that occurs, in the order of the text."""
        return [
            name
            for start, word in enumerate(words)
            for phrase, name in self._by_first_word.get(word, ())
            if words[start : start + len(phrase)] == phrase
        ]


# These settle a memory's kind, which is the name of their group. The earliest one wins.
DECISIVE_CUES = Cues(
    {
        "decision": """decided, chose, have chosen, was chosen, were chosen, decision :, opted,
            settled on, we agreed, team agreed, ^ agreed to, ^ agreed that, ^ agreed :, we picked,
            we went with, are going with, we said no, we stay on, are staying on,
            are sticking with""",
        "preference": "prefers, i prefer, we prefer, they prefer, would prefer, preference :",
        "task": """^ todo, todo :, ^ fixme, ^ to do :, still needs, still need, action item :,
            ^ next step :, ^ next steps :, not decided, not yet decided, not been decided,
            to be decided""",
        "convention": "^ convention :, ^ rule :, by convention",
        "gotcha": "gotcha :, ^ pitfall :, ^ caveat :, ^ warning :, ^ beware, ^ watch out",
        "correction": "^ correction :",
        "terminology": "stands for, ^ definition :, ^ term :",
        "procedure": "^ procedure :, ^ how to",
    }
)

CUES = Cues(
    {
        "choice": """decided, decision, chose, chosen, picked, opted, settled on, agreed, went with,
            go with, going with, stick with, sticking with, stay on, stay with, stays on, adopt,
            adopted, adopting, standardise, standardize, standardised, standardized, ruled out,
            rejected, in favour of, in favor of, by design, deliberately, on purpose, concluded,
            we will use, we are keeping, we keep, we dropped, we switched, we moved, voted,
            abandoned, we use, intentionally, landed on""",
        "finding": """found that, learned, learnt, discovered, noticed that, realised, realized,
            note that, remember that, keep in mind, bear in mind, til, fyi, caused by""",
        "alternative": "instead, rather than, over, replaces, in exchange, trade off, tradeoff",
        "reason": "because, since, so that, which is why, due to, to avoid, to keep, to prevent",
        "consequence": "so, otherwise, or else, therefore, which means, hence, causes, leads to",
        "liking": """prefer, prefers, preferred, preference, likes, i like, we like, dislike,
            dislikes, hate, hates, loves, wants, would rather, favours, favors, favourite, favorite,
            fan of, insists, appreciate, appreciates, not like, not want, expects""",
        "obligation": """must, should, shall, has to, have to, required, requires, require, needs,
            mandatory, may not, forbidden, not allowed, make sure, ensure, banned""",
        "always": """always, never, ever, whenever, by default, every time, from now on,
            going forward, in future, as a rule, usually, everywhere, nowhere""",
        "every": "every, each, any, ^ all, anything, everything, anyone, only, per",
        "prohibition": "^ do not, ^ never, ^ avoid, ^ no, we do not, we never, please do not",
        "norm": """convention, conventions, rule, policy, naming, named, prefix, prefixed, suffix,
            style, belong, belongs, go in, goes in, go through, goes through, live in, follow,
            follows, snake_case, camelcase, pascalcase, kebab, lowercase, standard""",
        "trap": """silently, beware, careful, watch out, gotcha, pitfall, caveat, turns out,
            turned out, misleading, surprisingly, unexpectedly, no effect, quirk, trap, footgun,
            root cause, without warning, even though, even when, even if, although, despite""",
        "failure": """fails, fail, breaks, break, crashes, hangs, hang, ignores, drops, skips,
            leaks, truncates, strips, throws, raises, corrupts, overwrites, rejects, loses, kills,
            blocks, deadlocks, times out, resets, swallows, bypasses, stale, twice, duplicates""",
        "condition": "if, unless, when, until, without, once, only if, only when, as soon as",
        "negation": "not, no, never, nothing, none",
        "correction": """actually, in fact, correction, corrected, was wrong, is wrong, are wrong,
            incorrect, mistake, mistaken, contrary to, outdated, out of date, no longer, assumed,
            scratch that, real cause, we thought, i thought, anymore, obsolete, deprecated""",
        "definition": """means, mean, stands for, refers to, refer to, we call, is called,
            are called, known as, short for, defined as, term, codename, name for, denotes, =""",
        "how_to": """^ to, : to, in order to, how to, the way to, steps, by running, you can,
            is done by, are done by, ^ run, ^ first""",
        "sequence": "then, first, finally, afterwards, before, followed by",
        "code": "`",
        "quotation": '", “',
        "unfinished": """todo, to do, fixme, tbd, still needs, still need, still have to,
            still has to, yet, remaining, remain, remains, pending, outstanding, unresolved,
            unclear, open question, follow up, action item, blocked, waiting on, waiting for,
            next step, next steps, ^ next, left to, left for, revisit, unfinished, not get to,
            not get around, unknown, undecided, awaiting""",
        "intention": """need to, needs to, plan to, planned, will, going to, remember to, someone,
            gotta, scheduled for, we should, want to""",
    }
)
