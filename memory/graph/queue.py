"""Hand directly written memories to the worker that joins them to the graph."""

from collections.abc import Sequence

from django.db.models import QuerySet

from accounts.base import locks, sql
from memory.kinds import Kind
from memory.models import Concept, Engram, Mention

_ENQUEUE = """
    INSERT INTO memory_unlinkedengram (team_id, engram_id) SELECT %s, unnest(%s::bigint[])
"""


def link_later(engrams: Sequence[Engram]) -> None:
    """Raw turns would fill the graph with small talk, so episodes stay out."""
    if ids := [engram.id for engram in engrams if engram.kind != Kind.EPISODE]:
        sql.execute(_ENQUEUE, [engrams[0].team_id, sql.array(ids)])


def relink(engram: Engram) -> None:
    remove_mentions(Mention.objects.filter(engram=engram))
    link_later([engram])


def lock_graph(team_id: int) -> None:
    """One writer at a time adds or removes a team's concepts, so that no twins are made."""
    locks.take(locks.OfTeam.GRAPH, team_id)


def remove_mentions(mentions: QuerySet[Mention]) -> None:
    """A concept without mentions is deleted with them."""
    if found := list(mentions.values_list("team_id", "concept_id")):
        lock_graph(found[0][0])
        mentions.delete()
        Concept.objects.filter(id__in={concept for _, concept in found}, mentions=None).delete()
