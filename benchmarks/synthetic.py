"""Large namespaces of one-sentence memories, spliced from a small set of real ones.

Each memory joins the start of one sentence, the middle of a second and the end of a third, with a
made-up identifier. So all are distinct, and words have the skewed frequencies of real text.
"""

import random
from collections.abc import Iterator, Sequence
from typing import Any

from benchmarks.corpora import Corpus


def memories(corpora: Sequence[Corpus], count: int, seed: int) -> Iterator[dict[str, Any]]:
    sources = [memory for corpus in corpora for memory in corpus.memories]
    vocabulary = sorted({word for one in sources for word in one["text"].split() if word.isalpha()})
    choose = random.Random(seed)
    for _ in range(count):
        first, second, third = (choose.choice(sources) for _ in range(3))
        identifier = "_".join(choose.choices(vocabulary, k=2)).lower()
        words = [*_third(first, 0), *_third(second, 1), f"`{identifier}`", *_third(third, 2)]
        kind = "fact" if first["kind"] == "episode" else first["kind"]
        yield {"text": " ".join(words), "kind": kind, "entity": first["entity"]}


def _third(memory: dict[str, Any], which: int) -> list[str]:
    words = memory["text"].split()[:24]
    return words[which * len(words) // 3 : (which + 1) * len(words) // 3]
