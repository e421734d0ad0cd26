"""The paths that only a large namespace takes, with the thresholds lowered to fit a test."""

import pytest
from django.db import connection

from accounts.base import sql
from memory.access import namespaces
from memory.models import Embedding
from memory.search import keywords, statistics, vectors
from memory.search.scope import Scope
from memory.text.terms import term_id
from tests.support import TestTeam, ids, texts

CROWD = 700


@pytest.fixture(scope="module")
def crowded(http):
    patch = pytest.MonkeyPatch()
    patch.setattr(vectors, "EXACT_UP_TO", 300)
    team = TestTeam(http)
    crowd = [f"Kafka consumer lag reached {number}" for number in range(CROWD)]
    team.owner.remember_all(crowd, kind="episode", namespace="crowd")
    team.owner.remember("The consumer of tea is Bo.", tags=["odd"], namespace="crowd")
    team.owner.remember_all(
        [f"Biscuit tin {n}" for n in range(30)], kind="episode", namespace="few"
    )
    patch.undo()
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE memory_embedding")
    return team


@pytest.fixture
def low_thresholds(monkeypatch):
    monkeypatch.setattr(vectors, "EXACT_UP_TO", 10)
    monkeypatch.setattr(vectors, "EXACT_FILTERED_UP_TO", 50)
    monkeypatch.setattr(keywords, "POSTINGS_PER_TERM", 100)
    monkeypatch.setattr(keywords, "FILTERED_POSTINGS_PER_TERM", 20)


def test_a_small_namespace_beside_a_crowd_near_the_query_fills_its_limit(crowded, request):
    ask = {"namespaces": ["few"], "limit": 20, "min_score": 0}
    exact = crowded.owner.recall("kafka consumer lag", **ask)
    request.getfixturevalue("low_thresholds")
    assert len(exact) == 20
    assert ids(crowded.owner.recall("kafka consumer lag", **ask)) == ids(exact)


def test_a_graph_search_that_comes_back_short_is_done_again_exactly(
    crowded, low_thresholds, monkeypatch
):
    monkeypatch.setattr(vectors, "_TUNE_HNSW", vectors._TUNE_HNSW.replace("relaxed_order", "off"))
    assert (
        len(crowded.owner.recall("kafka consumer lag", namespaces=["few"], limit=20, min_score=0))
        == 20
    )


def test_a_filter_finds_its_one_row_beyond_the_bounded_postings(crowded, low_thresholds):
    assert texts(crowded.owner.recall("consumer", tags=["odd"])) == ["The consumer of tea is Bo."]


def test_a_large_scope_is_searched_through_hnsw(crowded, low_thresholds):
    scans = "SELECT pg_stat_get_xact_numscans(to_regclass(%s))"
    vector = vectors.get_encoder().encode("who drinks tea").vector
    with crowded.entered():
        scope = Scope(crowded.id, namespaces.readable_ids(crowded.owner.principal))
        [(before,)] = sql.fetch(scans, [vectors.index_name()])
        hits = vectors.nearest(scope, vector, 5)
        assert sql.fetch(scans, [vectors.index_name()])[0][0] > before
    assert len(hits) == 5


def test_rare_terms_are_counted_exactly_and_common_ones_closely(crowded):
    with crowded.entered():
        scope = Scope(crowded.id, namespaces.readable_ids(crowded.owner.principal))
        counted = statistics.gather(scope, [term_id("kafka"), term_id("biscuit")])
    assert counted.counts[term_id("biscuit")] == 30
    assert counted.counts[term_id("kafka")] == pytest.approx(CROWD, rel=0.2)
    assert counted.passages == pytest.approx(CROWD + 31, rel=0.2)


def test_only_a_large_teams_vectors_are_in_the_graph_and_then_all_of_them(crowded, team):
    team.owner.remember("Small.")
    for one, expected in [(crowded, {True}), (team, {False})]:
        with one.entered():
            assert set(Embedding.objects.values_list("in_graph", flat=True)) == expected
