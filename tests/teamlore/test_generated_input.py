"""A short, seeded run of `benchmarks.bad_input`."""

import pytest

from benchmarks.bad_input import Run
from memory.review import inbox


@pytest.fixture
def run(http, owner):
    return Run(str(http.base_url).rstrip("/"), owner.key, examples=4, seed=1)


def test_no_generated_request_is_answered_with_a_500(run, monkeypatch):
    monkeypatch.setattr(inbox, "list_inbox", None)  # One planted fault, which must be found.
    run.rest()
    assert run.faults
    assert [fault for fault in run.faults if "/api/v1/review" not in fault] == []
    assert min(run.answers["REST 2xx"], run.answers["REST 4xx"]) > 40


def test_no_generated_tool_call_meets_an_internal_error(run):
    run.tools()
    assert run.faults == []
    assert min(run.answers["tool results"], run.answers["tool refusals"]) > 20
