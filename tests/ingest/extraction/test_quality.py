from statistics import mean
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.extraction import DEVTEAM, measure_quality
from benchmarks.extraction_data import DATA, read_sessions
from ingest.extraction import RELATION_TYPES, extract

FRAGMENTS = [
    *[
        "\n",
        "\n\n",
        "- ",
        "1. ",
        "## ",
        "**",
        "`",
        "```\n",
        "> ",
        ": ",
        ". ",
        "? ",
        "(",
        ")",
        "User: ",
        "Assistant: ",
        "No, ",
        "It ",
        "\x00",
        "数据",
        "ß",
    ],
    *["We chose Redis ", "the job queue ", "requires ", "To run:\n", "x" * 90, "so on, " * 70],
]


@pytest.mark.parametrize("path", [DEVTEAM, DATA / "held_out.txt"], ids=lambda path: path.name)
def test_sessions_that_were_not_fitted_on_meet_the_targets(path):
    quality = measure_quality(read_sessions(path))
    assert quality.concept_f1 >= 0.45
    assert mean(quality.durable_kept) >= 0.8
    assert mean(quality.ephemeral_kept) <= 0.1


def test_extraction_works_with_another_embedding_model(monkeypatch):
    monkeypatch.setattr(
        "memory.text.inference.linear.get_encoder", lambda: SimpleNamespace(model_id=1)
    )
    quality = measure_quality(read_sessions(DEVTEAM))
    assert quality.concept_f1 >= 0.45
    assert mean(quality.durable_kept) >= 0.8
    assert mean(quality.ephemeral_kept) <= 0.15


@pytest.mark.parametrize(
    "text",
    [
        "Wir haben uns für Postgres entschieden. Die Tests sind grün. Bitte `make check` starten.",
        "Hemos decidido usar una caché para las sesiones. Antes hay que ejecutar `make check`.",
        "部署前必须运行数据库迁移。使用 `make check` 命令。",
    ],
)
def test_other_languages_give_only_identifiers(text):
    found = extract(text)
    assert [concept.label for concept in found.concepts] == ["make check"]
    assert {left.reason for left in found.left_out} == {"not English"}
    assert not found.statements


def test_jargon_is_not_taken_for_another_language():
    assert extract("- pnpm never hoists devDeps unless shamefully configured").statements


@settings(deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=5), max_size=14).map("".join))
def test_results_are_verbatim_and_within_bounds_for_any_text(text):
    found = extract(text, context=text[::-1])
    labels = [concept.label for concept in found.concepts]
    quotes = [quote for concept in found.concepts for quote in concept.quotes]
    passages = [*(s.text for s in found.statements), *found.open_items, *quotes, found.topic]
    assert all(passage in text for passage in passages)
    assert all(0 < len(quote) <= 400 for quote in quotes)
    assert all(0 < len(label) <= 80 and "\n" not in label for label in labels)
    assert len(set(labels)) == len(labels)
    assert all(s.entity in ("", *labels) for s in found.statements)
    assert all(s.kind not in ("task", "episode") for s in found.statements)
    assert all({r.source, r.target} <= set(labels) for r in found.relations)
    assert all(r.type in RELATION_TYPES for r in found.relations)
