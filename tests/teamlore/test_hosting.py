"""The entry commands of docker/ and deploy/, run against a managed Postgres behind PgBouncer."""

import json
import re
import signal
import stat
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

from teamlore.local import servers, stack
from teamlore.local.directory import DataDirectory
from teamlore.local.supervisor import Supervisor
from tests.hosting import ROOT, Hosted, entry_command, readiness
from tests.support import Caller, job_status, long_text, texts, use_downloads, wait_for

FACT = "The quokka cluster runs Postgres 16."
QUESTION = "which Postgres is on the quokka cluster?"


@contextmanager
def data_directory():
    # Not pytest's own folder, which is closed to the account that runs Postgres for root.
    with tempfile.TemporaryDirectory(prefix="teamlore-hosted-") as name:
        yield DataDirectory(Path(name).resolve())


@pytest.fixture(scope="module")
def hosted():
    with data_directory() as directory, Supervisor() as supervisor:
        hosted = Hosted(directory, supervisor)
        hosted.succeed(*entry_command("prepare"))
        hosted.start("worker")
        hosted.start("beat")
        hosted.http = hosted.start_web("web", "--drain-seconds=0")
        hosted.ana, hosted.bo = (hosted.new_team(hosted.http, name) for name in ("ana", "bo"))
        hosted.ana.remember(FACT)
        yield hosted


@pytest.fixture(scope="module")
def backup(hosted):
    """A file, and what the database held when it was made."""
    job = hosted.ana.post("/ingest", text="We decided to keep sessions in the Redis cluster.")
    wait_for(lambda: job_status(hosted.ana, job) == "completed")
    wait_for(lambda: not hosted.metrics("web")["teamlore_queue_depth", "links"])
    file = hosted.directory.path / "one.dump"
    hosted.succeed("backup", file, TEAMLORE_BACKUP_DATABASE_URL=hosted.url("teamlore_backup"))
    with hosted.superuser() as database:
        return file, contents(database)


def contents(database):
    """Each table's rows and protection, but for one that the workers change on their own."""
    tables = database.execute(
        "SELECT relname, relrowsecurity, relforcerowsecurity FROM pg_class WHERE relkind = 'r' "
        "AND relnamespace = 'public'::regnamespace AND relname <> 'memory_indexstate'"
    ).fetchall()
    return {
        table: sorted(database.execute(f"SELECT t::text FROM {table[0]} t")) for table in tables
    }


def refusal(result):
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    return line


def test_the_image_compose_and_kubernetes_run_the_same_commands():
    services = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]
    for name in ("prepare", "web", "worker", "beat"):
        assert services[name]["command"] == entry_command(name)
    dockerfile = (ROOT / "docker/Dockerfile").read_text()
    assert f'ENTRYPOINT ["teamlore"]\nCMD {json.dumps(entry_command("web"))}' in dockerfile


def test_teams_that_share_pooled_connections_see_only_their_own(hosted):
    def write_and_read(number):
        caller, name = [(hosted.ana, "ana"), (hosted.bo, "bo")][number % 2]
        caller.remember(f"Locker {number} belongs to {name}.", namespace="lockers")
        found = texts(caller.recall("whose locker?", namespaces=["lockers"], min_score=0))
        return found and all(text.endswith(f" {name}.") for text in found)

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(write_and_read, range(40)))
    assert FACT in hosted.ana.call_tool("recall", {"query": QUESTION}).content[0].text


def test_metrics_have_a_port_of_their_own_and_hold_all_that_monitoring_asks_for(hosted):
    hosted.ana.recall(QUESTION)
    sweep = ("teamlore_last_sweep_timestamp_seconds", "ingest.tasks.run_jobs")
    wait_for(lambda: sweep in hosted.metrics("worker"))
    web = hosted.metrics("web")
    assert web["teamlore_requests_total", "/api/v1/recall", "200"] >= 1
    for stage in ("queue", "service", "transaction", "prepared_sql", "recall_rank"):
        assert web["teamlore_stage_seconds_sum", stage] > 0
    monitoring = "".join(file.read_text() for file in (ROOT / "deploy/monitoring").iterdir())
    served = {name for name, *_ in [*web, *hosted.metrics("worker")]}
    assert set(re.findall(r"teamlore_\w+", monitoring)) <= served
    assert hosted.http.get("/metrics").status_code == 404


def test_logs_are_json_with_ids_and_no_text_or_keys(hosted):
    ana = hosted.ana
    ana.request("POST", "/recall", {"query": QUESTION}, headers={"X-Request-ID": "from-a-proxy"})
    refused = ana.request("GET", "/namespaces/quokka/tree", quokka="quokka")
    ana.call_tool("remember", {"text": "A quokka guards the staging database."})
    with hosted.superuser() as database:  # Postgres quotes the row in its error.
        database.execute("ALTER TABLE memory_engram ADD CONSTRAINT broken CHECK (false) NOT VALID")
        failed = ana.request("POST", "/memories", {"text": "The quokka must not be logged."})
        database.execute("ALTER TABLE memory_engram DROP CONSTRAINT broken")
    wait_for(lambda: '"status": 500' in hosted.log("web"))

    lines = [json.loads(line) for line in hosted.log("web").splitlines()]
    by_id = {line["request_id"]: line for line in lines if "status" in line}
    team_id = by_id["from-a-proxy"]["team_id"]
    assert team_id
    assert by_id[refused.headers["X-Request-ID"]]["team_id"] == team_id
    assert any(line["route"] == "/mcp" and line["team_id"] == team_id for line in by_id.values())
    [error] = [line for line in lines if line["level"] == "ERROR"]
    assert (error["request_id"], error["team_id"]) == (failed.headers["X-Request-ID"], team_id)
    assert "SQLSTATE 23514" in error["exception"]
    for name in ("web", "worker", "beat"):
        assert "quokka" not in hosted.log(name)
        assert ana.key not in hosted.log(name)


def test_a_backup_restores_to_the_same_rows_and_a_service_that_drains(hosted, backup):
    file, before = backup
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    with hosted.superuser() as server:
        server.execute("CREATE DATABASE restored OWNER teamlore TEMPLATE template0")
    restored = {"DATABASE_URL": hosted.url("teamlore", "restored")}
    assert "teamlore prepare" in refusal(hosted.run("serve", **restored))

    cut_short = file.with_name("short.dump")
    cut_short.write_bytes(file.read_bytes()[:-100])
    assert "Nothing was written" in refusal(hosted.run("restore", cut_short, **restored))
    assert "Restored 2 teams" in hosted.succeed("restore", file, **restored)
    with hosted.superuser("restored") as database:
        assert contents(database) == before
    assert "not empty" in refusal(hosted.run("restore", file, **restored))

    http = hosted.start_web("restored", "--drain-seconds=2", **restored)
    ana, bo = Caller(http, hosted.ana.key), Caller(http, hosted.bo.key)
    assert ana.recall(QUESTION)[0]["text"] == FACT
    assert FACT not in texts(bo.recall(QUESTION, min_score=0))

    web = hosted.children["restored"].process
    with ThreadPoolExecutor() as pool, hosted.superuser("restored") as database:
        with database.transaction():
            database.execute("LOCK TABLE memory_engram")
            write = pool.submit(ana.remember, "This was on its way in at the shutdown.")
            wait_for(lambda: hosted.metrics("restored")["teamlore_requests_in_hand",])
            web.send_signal(signal.SIGTERM)
            wait_for(lambda: readiness(http) == "draining")
            wait_for(lambda: readiness(http) is None)
        assert write.result()["outcome"] == "created"
    assert web.wait(60) == 0


def test_a_local_stack_is_restored_and_backed_up_while_it_is_stopped(hosted, backup):
    file, before = backup
    with data_directory() as directory:
        use_downloads(directory)
        local = {"DATABASE_URL": "", "TEAMLORE_DATA_DIR": str(directory.path)}
        hosted.succeed("restore", file, **local)
        hosted.succeed("backup", directory.path, **local)
        [again] = directory.path.glob("teamlore-*Z.dump")
        rows = subprocess.check_output([directory.programs / "bin/pg_restore", "-f-", again])
        assert FACT.encode() in rows
        with (
            stack.database_running(directory),
            servers.connect_as_superuser(directory, "teamlore") as database,
        ):
            assert contents(database) == before


def test_a_backup_by_a_role_that_would_see_no_rows_is_refused(hosted, tmp_path):
    url = hosted.url("teamlore")
    assert "BYPASSRLS" in refusal(hosted.run("backup", tmp_path, TEAMLORE_BACKUP_DATABASE_URL=url))
    assert not list(tmp_path.iterdir())


def test_a_worker_finishes_its_step_before_it_stops_and_the_backlog_shows(hosted):
    job = hosted.bo.post("/ingest", text=long_text(30))
    wait_for(lambda: hosted.bo.get(f"/jobs/{job['id']}")["progress"] > 0)
    worker = hosted.children["worker"].process
    worker.send_signal(signal.SIGTERM)
    assert worker.wait(60) == 0
    with hosted.superuser() as database:
        assert database.execute("SELECT lease, tries FROM ingest_ticket").fetchall() == [(None, 0)]
    backlog = hosted.metrics("web")
    assert backlog["teamlore_queue_depth", "jobs"] == 1
    assert backlog["teamlore_job_age_seconds",] > 0


def test_readiness_follows_the_database(hosted):
    with hosted.superuser() as database:
        database.execute("ALTER TABLE django_migrations RENAME TO elsewhere")
        assert hosted.http.get("/readyz").status_code == 503
        database.execute("ALTER TABLE elsewhere RENAME TO django_migrations")
    assert readiness(hosted.http) == "ready"

    hosted.postgres.stop()
    assert readiness(hosted.http) == "unavailable"
    assert hosted.http.get("/healthz").status_code == 200
    hosted.postgres.start()
    wait_for(lambda: readiness(hosted.http) == "ready")
    assert hosted.ana.recall(QUESTION)[0]["text"] == FACT
