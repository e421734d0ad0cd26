import pytest
import redis
from django.conf import settings

from accounts.plans import throttling
from tests.support import process, texts, wait_for


@pytest.fixture
def redis_server(stack):
    child = next(child for child in stack.children if child.name == "Redis")
    yield child
    if child.has_ended:
        child.start()


def test_probes_need_no_key_and_no_known_host(http):
    assert http.get("/healthz", headers={"Host": "10.0.0.7"}).json() == {"status": "alive"}
    assert http.get("/readyz").json() == {"status": "ready", "database": True, "redis": True}


def test_without_redis_writes_are_kept_and_the_job_completes_when_it_returns_empty(
    http, owner, redis_server
):
    redis_server.stop()
    assert http.get("/readyz").json()["status"] == "degraded"
    owner.remember("Staging runs Postgres 16.")
    job = owner.post("/ingest", text="We decided to keep sessions in the Redis cluster.")
    assert texts(owner.recall("postgres")) == ["Staging runs Postgres 16."]

    throttling.send_tally()  # Or its timer could hand these requests to the new Redis.
    redis_server.start()
    wait_for(lambda: http.get("/readyz").json()["redis"])
    assert redis.from_url(settings.REDIS_URL).dbsize() == 0
    with process("worker"), process("beat"):
        wait_for(lambda: owner.get(f"/jobs/{job['id']}")["status"] == "completed")
        wait_for(lambda: owner.get("/concepts", query="Postgres")["results"])
    assert owner.recall("where are sessions kept")[0]["kind"] == "decision"
