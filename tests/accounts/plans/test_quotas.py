import pytest
import redis
from django.conf import settings
from django.utils import timezone

from accounts.models import Plan
from accounts.plans import quotas, throttling
from tests.support import TestTeam, an_email, in_parallel, texts, wait_for

FACTS = ["Alpha runs on Kafka.", "The office closes at six.", "Invoices go out on Mondays."]


@pytest.fixture
def team_with(http, team):
    def make(**quotas):
        return TestTeam(http, plan=Plan.objects.create(name=an_email()[:12], **quotas).name)

    return make


@pytest.fixture
def new_minute(clock):
    clock(seconds=60 - timezone.now().second)


def test_a_full_team_cannot_write_but_reads_and_makes_room_by_forgetting(team_with):
    team = team_with(memories=2)
    first = team.owner.remember(FACTS[0])
    team.maintain()  # So that one memory is in the stored count, and one is newer.
    team.owner.remember(FACTS[1])
    refusal = team.owner.request("POST", "/memories", {"text": FACTS[2]})
    assert refusal.status_code == 402
    assert "holds 2 memories" in refusal.json()["detail"]
    assert team.owner.call_tool("remember", {"text": FACTS[2]}).is_error
    assert team.owner.remember(FACTS[0])["outcome"] == "duplicate"
    assert texts(team.owner.recall("kafka")) == FACTS[:1]
    team.owner.forget(first)
    team.owner.remember(FACTS[2])
    assert team.owner.request("POST", f"/memories/{first['id']}/restore").status_code == 402


def test_a_job_that_meets_the_quota_says_so_and_can_be_retried(team_with):
    team = team_with(memories=1)
    filler = team.owner.remember(FACTS[0])
    job = team.owner.ingest("We chose pnpm because npm breaks the lockfile.")
    assert (job["status"], job["attempts"]) == ("failed", 1)
    assert "holds 1 memories" in job["error"]
    team.owner.forget(filler)
    assert len(team.owner.ingest("We chose pnpm because npm breaks the lockfile.")["memories"]) == 1


def test_ingested_words_are_limited_by_the_month(team_with, clock):
    owner = team_with(ingested_words=10).owner
    owner.post("/ingest", text="one two three four five six")
    refusal = owner.request("POST", "/ingest", {"text": "seven eight nine ten eleven"})
    assert refusal.status_code == 402
    assert "4 of the plan's 10 are left" in refusal.json()["detail"]
    clock(days=31)
    owner.post("/ingest", text="seven eight nine ten eleven")


def test_batches_and_ingests_at_once_stay_within_the_quotas(team_with):
    owner = team_with(memories=10, ingested_words=10).owner

    def send(n):
        batch = {
            "memories": [{"text": f"Room {n} seats {m}.", "kind": "episode"} for m in range(8)]
        }
        requests = [
            ("/memories/batch", batch),
            ("/ingest", {"text": f"{n} two three four five six"}),
        ]
        return [owner.request("POST", *request).is_success for request in requests]

    assert list(map(sum, zip(*in_parallel(send, range(4)), strict=True))) == [1, 1]


@pytest.mark.parametrize(
    ("text", "words"),
    [("Use pnpm, not npm.", 4), ("数据" * 1000, 1000), ("x" * 3000, 100), ("用 pnpm 安装", 3)],
    ids=["English", "Chinese", "unspaced", "mixed"],
)
def test_text_without_spaces_is_metered_by_its_length(text, words):
    assert quotas.count_words(text) == words


def test_a_teams_keys_and_doors_share_its_rate_limit(team_with, outsider, http, clock, new_minute):
    team = team_with(requests_a_minute=3)
    member = team.member()
    for caller in (team.owner, member, team.owner):
        caller.memories()
    over_mcp = http.post("/mcp", json={}, headers={"Authorization": f"Bearer {member.key}"})
    for refusal in (member.request("GET", "/memories"), over_mcp):
        assert refusal.status_code == 429
        assert 0 < int(refusal.headers["retry-after"]) <= 60
    assert outsider.memories() == []
    clock(seconds=int(over_mcp.headers["retry-after"]))
    assert member.memories() == []


def test_recall_goes_on_while_redis_is_away(team_with, settings, tmp_path, monkeypatch):
    owner = team_with(requests_a_minute=2).owner
    owner.remember(FACTS[0])
    monkeypatch.setattr(throttling, "_retry_at", 0.0)  # Put back after the test.
    settings.REDIS_URL = f"unix://{tmp_path}/nothing.sock"
    assert [texts(owner.recall("kafka")) for _ in range(5)] == [FACTS[:1]] * 5


def test_usage_is_metered_by_key_and_day(team, owner, clock, monkeypatch):
    monkeypatch.setattr(throttling, "_retry_at", 0.0)  # Another test may just have stopped Redis.
    service = team.service(name="ci")
    service.post("/ingest", text="one two three")
    clock(days=1)
    service.remember(FACTS[0])
    service.memories()
    usage = owner.get("/usage")
    own = [reading for reading in usage["readings"] if reading["key_name"] == "ci"]
    assert [(one["requests"], one["ingested_words"]) for one in own] == [(2, 0), (1, 3)]
    assert usage["memories"] == {"used": 1, "limit": None}


def test_a_process_hands_over_its_count_of_requests_unasked(team, owner):
    owner.memories()
    client = redis.from_url(settings.REDIS_URL)
    assert wait_for(lambda: client.hvals(f"teamlore:requests:{team.id}"))
