"""Write and remove a memory's postings and vectors."""

from collections import Counter
from collections.abc import Iterator, Sequence

from accounts.base import sql
from memory.models import Embedding, Engram, Posting
from memory.search import vectors
from memory.search.bm25 import frequency_factor
from memory.search.passages import Passage, Wording, passages_of
from memory.search.statistics import DRAWS, EVERY_PASSAGE
from memory.text.encoding import get_encoder
from memory.text.terms import term_id

Entry = tuple[Engram, Sequence[Passage]]

_ADD_POSTINGS = """
    INSERT INTO memory_posting (team_id, namespace_id, engram_id, part, draw, term, weight)
    SELECT %s, * FROM unnest(
        %s::bigint[], %s::bigint[], %s::smallint[], %s::int[], %s::bigint[], %s::smallint[]
    )
"""
_ADD_EMBEDDING = """
    INSERT INTO memory_embedding (
        team_id, namespace_id, engram_id, part, model, in_graph, traits, vector, terms, token_signs
    )
    VALUES (%s, %s, %s, %s, %s, %s, %s, %b, %b, %b)
"""
# During a change of model, a process with the old one may still write after the team was done.
_NOTE_ANOTHER_MODEL = """
    UPDATE memory_indexstate SET progress = 0, cursor = NULL WHERE team_id = (
        SELECT team_id FROM memory_indexstate WHERE team_id = %s AND model <> %s AND progress > 0
        FOR NO KEY UPDATE SKIP LOCKED
    )
"""


def add(entries: Sequence[Entry]) -> None:
    _add_postings(entries)
    _add_embeddings(entries)


def _add_postings(entries: Sequence[tuple[Engram, Sequence[Wording]]]) -> None:
    columns = zip(*(row for entry in entries for row in _postings(*entry)), strict=True)
    sql.execute(_ADD_POSTINGS, [entries[0][0].team_id, *map(sql.array, columns)])


def _add_embeddings(entries: Sequence[Entry]) -> None:
    model = get_encoder().model_id
    sql.execute(_NOTE_ANOTHER_MODEL, [entries[0][0].team_id, model])
    in_graph = vectors.grow_graph(entries[0][0].team_id, sum(len(entry[1]) for entry in entries))
    for engram, passages in entries:
        for part, passage in enumerate(passages):
            key = [engram.team_id, engram.namespace_id, engram.id, part, model, in_graph]
            vector = vectors.as_halfvec(passage.vector)
            content = [passage.traits, vector, passage.packed_terms, passage.token_signs]
            sql.execute(_ADD_EMBEDDING, [*key, *content])


def replace(*engrams: Engram) -> None:
    Posting.objects.filter(engram__in=engrams).delete()
    Embedding.objects.filter(engram__in=engrams).delete()
    add([(engram, passages_of(engram)) for engram in engrams])


def replace_terms(engram: Engram, parts: Sequence[Wording]) -> None:
    Posting.objects.filter(engram=engram).delete()
    _add_postings([(engram, parts)])
    for part, wording in enumerate(parts):
        Embedding.objects.filter(engram=engram, part=part).update(terms=wording.packed_terms)


def _postings(engram: Engram, passages: Sequence[Wording]) -> Iterator[tuple[int, ...]]:
    for part, passage in enumerate(passages):
        # Drawn from the content, so that a copy of a namespace has the same statistics.
        draw = term_id(f"{engram.position} {passage.text}") % DRAWS
        yield engram.namespace_id, engram.id, part, draw, EVERY_PASSAGE, 0
        for term, count in Counter(passage.terms).items():
            weight = round(1000 * frequency_factor(count, len(passage.terms)))
            yield engram.namespace_id, engram.id, part, draw, term, weight
