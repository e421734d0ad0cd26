from ingest.documents import steps
from ingest.workers import running
from tests.mcp_support import Agent, text_of
from tests.support import ids, job_status, long_text, texts, work


def test_a_policy_holds_a_large_document_for_an_admin_but_never_a_session(team):
    team.owner.post("/namespaces", name="default", approve_above_words=100)
    member = team.member()
    held = member.ingest(long_text(1))
    assert (held["status"], held["words"]) == ("awaiting_approval", len(long_text(1).split()))
    assert member.ingest(long_text(1, "queue"), session="s")["status"] == "completed"
    assert member.request("POST", f"/jobs/{held['id']}/approve").status_code == 403
    member.post(f"/jobs/{held['id']}/cancel")
    assert member.post(f"/jobs/{held['id']}/retry")["status"] == "awaiting_approval"
    team.owner.post(f"/jobs/{held['id']}/approve")
    work()
    assert job_status(member, held) == "completed"


def test_a_member_cannot_set_a_team_policy(team):
    assert team.member().request("POST", "/namespaces", {"name": "default"}).status_code == 403


def test_a_cancelled_job_stops_and_a_retry_goes_on_from_there(owner):
    job = owner.post("/ingest", text=long_text(3))
    running.run_next_step()
    stopped = owner.post(f"/jobs/{job['id']}/cancel")
    work()
    assert (job_status(owner, job), len(owner.memories())) == ("cancelled", 1)
    assert 0 < stopped["progress"] < 1
    owner.post(f"/jobs/{job['id']}/retry")
    work()
    assert (job_status(owner, job), len(set(texts(owner.memories())))) == ("completed", 3)
    assert owner.request("POST", f"/jobs/{job['id']}/cancel").status_code == 409


def test_a_step_under_way_when_its_job_is_cancelled_stores_nothing(owner, monkeypatch):
    job, work_out = owner.post("/ingest", text=long_text(1)), steps.work_out
    monkeypatch.setattr(
        steps, "work_out", lambda step: (owner.post(f"/jobs/{job['id']}/cancel"), work_out(step))[1]
    )
    work()
    assert (job_status(owner, job), owner.memories()) == ("cancelled", [])


def test_a_member_cannot_cancel_a_teammates_job(team):
    job = team.owner.post("/ingest", text="Notes.")
    assert team.member().request("POST", f"/jobs/{job['id']}/cancel").status_code == 403


def test_jobs_are_listed_newest_first_by_page(owner):
    jobs = [owner.post("/ingest", text=f"Notes {number}") for number in range(3)]
    page = owner.get("/jobs", limit=2, status="queued")
    assert ids([*page["results"], *owner.get(page["next"])["results"]]) == ids(jobs)[::-1]


def test_a_job_that_an_admin_cancelled_waits_for_an_admin_however_it_is_sent_again(team):
    member, text = team.member(), "We chose pnpm because npm breaks the lockfile."
    kappa, job = Agent(member, "/mcp/kappa"), member.post("/ingest", text=text)
    for again in (
        lambda: member.post("/ingest", text=text),
        lambda: member.post(f"/jobs/{job['id']}/retry"),
        lambda: kappa("ingest", action="text", text=text, ontology="other", force=True),
    ):
        team.owner.post(f"/jobs/{job['id']}/cancel")
        again()
        work()
        assert (job_status(member, job), member.memories()) == ("awaiting_approval", [])
    calls = [("job", {"action": one, "job_id": job["id"]}) for one in ("approve", "delete")]
    assert all("admin scope" in text_of(result) for result in kappa.results(calls))
    team.owner.post(f"/jobs/{job['id']}/approve")
    work()
    assert job_status(member, job) == "completed"
