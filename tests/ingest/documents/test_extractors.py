from contextlib import contextmanager

import pytest

from accounts.models import Team, Usage
from accounts.plans import usage
from tests import fake_llm
from tests.support import texts

LESSON = "We chose pnpm because npm breaks the lockfile."
ASIDE = "The canteen had soup."


@pytest.fixture
def llm(settings):
    @contextmanager
    def serving(*replies):
        with fake_llm.FakeLlm(*replies) as server:
            settings.LLM_BASE_URL, settings.LLM_MODEL, settings.LLM_TIMEOUT = (
                server.base_url,
                "m",
                0.5 if fake_llm.HANG in replies else 30,
            )
            yield server

    return serving


def test_the_llms_findings_are_stored_if_verbatim_and_its_tokens_are_metered(team, llm):
    statements = [fake_llm.statement(ASIDE, "fact"), fake_llm.statement("We chose yarn.")]
    reply = fake_llm.extraction(
        statements=statements, concepts=[fake_llm.concept("canteen", ASIDE)], tokens=321
    )
    with llm(reply):
        job = team.owner.ingest(f"{LESSON} {ASIDE}")
    assert (texts(job["memories"]), job["concepts"][0]["label"], job["notes"]) == (
        [ASIDE],
        "canteen",
        [],
    )
    assert job["llm_tokens"] == usage.total(team.id, Usage.Meter.LLM_TOKENS, usage.today()) == 321


@pytest.mark.parametrize(
    "reply",
    [
        fake_llm.HANG,
        fake_llm.failure(429),
        fake_llm.completion("{", finish_reason="length"),
        fake_llm.completion("no"),
    ],
    ids=["time-out", "429", "truncated", "malformed"],
)
def test_when_the_llm_fails_the_job_falls_back_and_says_so(owner, llm, reply):
    with llm(reply):
        job = owner.ingest(LESSON)
    assert (job["status"], texts(job["memories"])) == ("completed", [LESSON])
    assert job["notes"][0].startswith("Extracted locally, without the LLM: ")


def test_past_its_cap_a_team_is_served_locally_and_the_llm_is_not_called(team, llm):
    Team.objects.filter(id=team.id).update(llm_tokens_per_day=100)
    with llm(fake_llm.extraction()) as server:
        job = team.owner.ingest(LESSON)
    assert (server.requests, texts(job["memories"])) == ([], [LESSON])
    assert "used its tokens" in job["notes"][0]
    assert usage.llm_tokens_left(team.id) == 100


def test_a_secret_never_reaches_the_llm(owner, llm):
    token = "ghp_" + "w8Lk2Qz5" * 4 + "Hn3d"
    with llm(fake_llm.extraction()) as server:
        owner.ingest(f"We deploy with {token}.")
    assert "REDACTED" in str(server.requests)
    assert token not in str(server.requests)
