import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from memory.kinds import Kind
from memory.text.encoding import get_encoder
from memory.text.inference import infer_kind

DEVTEAM = Path(__file__).parents[4] / "teamlore/demo/devteam.json"


def kind_of(text):
    return infer_kind(text, get_encoder().encode(text).vector)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("We decided that every TODO must always name an owner.", Kind.DECISION),
        ("We chose pnpm because npm silently breaks the lockfile.", Kind.DECISION),
        ("Dana prefers that we never deploy at night.", Kind.PREFERENCE),
        ("TODO always run the linter first", Kind.TASK),
        ("The exporter still needs a timeout.", Kind.TASK),
        ("RPO stands for recovery point objective.", Kind.TERMINOLOGY),
    ],
)
def test_a_kind_that_the_text_names_wins(text, kind):
    assert kind_of(text) == kind


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("The driver silently truncates long strings, so names get cut off.", Kind.GOTCHA),
        ("Every endpoint must validate its input.", Kind.CONVENTION),
        ("To reset the sandbox, run `make wipe` and then log in again.", Kind.PROCEDURE),
        ("Actually the quota is daily, not hourly.", Kind.CORRECTION),
        ("Production runs in Frankfurt.", Kind.FACT),
    ],
)
def test_other_kinds_are_inferred_from_the_wording(text, kind):
    assert kind_of(text) == kind


def test_what_has_not_been_decided_is_no_decision():
    assert kind_of("We haven't decided on a queue yet.") == Kind.TASK


@pytest.mark.parametrize("text", ["", "…", "部署前必须运行数据库迁移"])
def test_text_without_any_hint_is_a_fact(text):
    assert kind_of(text) == Kind.FACT


def test_another_embedding_model_falls_back_to_the_wording(monkeypatch):
    monkeypatch.setattr(
        "memory.text.inference.linear.get_encoder", lambda: SimpleNamespace(model_id=1)
    )
    vector = np.ones(7, dtype=np.float32)
    assert infer_kind("Every endpoint must validate its input.", vector) == Kind.CONVENTION


def test_kinds_of_an_unseen_team_are_right_twice_as_often_as_the_commonest_kind():
    memories = json.loads(DEVTEAM.read_text("utf-8"))["memories"]
    right = sum(kind_of(memory["text"]) == memory["kind"] for memory in memories)
    assert right / len(memories) >= 0.49
