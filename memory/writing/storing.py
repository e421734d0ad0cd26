"""The last stages of every write, an import's too. Call these inside the team."""

from collections.abc import Sequence

from accounts.base import sql
from memory.changes import pairs
from memory.kinds import Kind
from memory.models import LIVE, Engram
from memory.search import index
from memory.search.passages import Passage


def insert(entries: Sequence[index.Entry]) -> None:
    """With its postings and vectors, so that a memory can be recalled as soon as it commits."""
    if entries:
        sql.insert([engram for engram, _ in entries])
        index.add(entries)


def flag_neighbours(engram: Engram, passages: Sequence[Passage]) -> pairs.Neighbours:
    """Conflicts and rewordings go to a person."""
    if engram.kind == Kind.EPISODE or engram.status not in LIVE:
        return pairs.Neighbours()
    found = pairs.compare(engram, passages[0].vector, only_older=True)
    pairs.raise_flags(engram, found)
    return found
