import pytest

from memory.search import scope
from tests.support import TestTeam

TOOLS = ["Postgres", "Redis", "Kafka", "Bazel"]


@pytest.fixture(scope="module")
def spread(http):
    team = TestTeam(http)
    memories = team.owner.remember_all(
        {
            "text": f"Service {n} reaches {TOOLS[n % 4]} on port {7000 + n}.",
            "kind": ("fact", "decision")[n % 2],
            "namespace": f"project-{n % 3}",
            "pinned": n == 5,
        }
        for n in range(24)
    )
    team.owner.forget(memories[-1])
    team.owner.feedback(memories[0], "helpful")
    team.maintain()
    return team.owner


@pytest.mark.parametrize("rows_per_lookup", [100, 1], ids=["one pass", "given up"])
def test_many_namespaces_give_the_answers_that_few_do(spread, monkeypatch, rows_per_lookup):
    def answers():
        found = spread.recall("which port does service 9 reach Redis on?", min_score=0)
        return [(one["id"], one["score"]) for one in found], spread.briefing()["text"]

    expected = answers()
    monkeypatch.setattr(scope, "WIDE_ABOVE", 1)
    monkeypatch.setattr(scope, "ROWS_PER_LOOKUP", rows_per_lookup)
    assert answers() == expected
