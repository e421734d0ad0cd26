import csv
import io
import json
from datetime import UTC, datetime

import time_machine
from django.db import connection

from ingest.dialects import steering
from ingest.exporting import ExportRequest, export
from tests.support import fields_at_fault, texts, work
from tests.transfer import as_lines, counts, exported, imported, records

FORMATS = ("jsonl", "markdown", "csv")
CODE = "Migrate first:\n\n```sh\n# now\nmake migrate\n```"


def test_rows_with_one_timestamp_are_each_exported_once_while_others_are_written(owner, outsider):
    with time_machine.travel(datetime.now(UTC), tick=False):
        imported(owner, as_lines({"text": "ok", "kind": "episode"} for _ in range(257)))
    stream, content = export(owner.principal, ExportRequest()), b""
    for number, part in enumerate(stream.parts):
        assert not connection.in_atomic_block
        content += part
        owner.remember(f"Written meanwhile, {number}.")
    memories = [one for one in map(json.loads, content.splitlines()) if one["type"] == "memory"]
    assert len(memories) == len({one["id"] for one in memories}) == 257
    assert len({one["recorded_at"] for one in memories}) == 1
    assert stream.done == stream.total
    assert counts(imported(outsider, content, dry_run=True)) == (257, 0, 0)


def test_an_export_holds_only_what_its_caller_may_read(team, owner, outsider):
    owner.post("/namespaces", name="web", review="review_first")
    author = team.member()
    owner.remember("The Osprey service requires Kafka.", namespace="api")
    author.remember("The Heron service requires Kafka.", namespace="@me", session="heron")
    author.remember("The Plover service requires Kafka.", namespace="web", session="plover")
    author.post("/ingest", text="We chose Plover because it is quick.", namespace="web")
    work()
    for caller, birds in [
        (author, {"osprey", "heron", "plover"}),
        (owner, {"osprey", "plover"}),
        (team.member("viewer"), {"osprey"}),
        (team.service(namespaces=["web"]), set()),
        (outsider, set()),
    ]:
        for name in ("jsonl", "csv"):
            content = exported(caller, format=name).lower()
            assert {one for one in ("osprey", "heron", "plover") if one in content} == birds
    assert "Plover" not in exported(owner, namespace="api")
    limited = team.service(namespaces=["web"]).request("GET", "/export", namespace="api")
    assert fields_at_fault(limited, 403) == ["namespace"]


def test_markdown_has_the_approved_rules_and_imports_as_them(team, owner, outsider):
    owner.post("/namespaces", name="web", review="review_first")
    owner.remember(CODE, kind="procedure", heading="Deploys")
    owner.remember("Use pnpm.", kind="convention")
    owner.remember("Pending.", namespace="web")
    owner.remember("Private.", namespace="@me")
    owner.remember("It rained.", kind="episode")
    owner.forget(owner.remember("Forgotten."))
    owner.feedback(owner.remember("Disputed."), "wrong")
    content = exported(owner, format="markdown")
    assert content == (
        "# default\n\n## Conventions\n\n- Use pnpm.\n\n## Deploys\n\n"
        "- Migrate first:\n\n  ```sh\n  # now\n  make migrate\n  ```\n"
    )
    assert texts(imported(outsider, content)["memories"]) == ["Use pnpm.", CODE]


def test_no_cell_of_the_csv_can_run_and_an_import_gives_its_text_back(owner, outsider):
    risky = ["=1+1", "+cmd|' /C calc'!A0", "-2+3", "@SUM(A1)", "＝2+2", "'=3", 'a;"=4";=5\n=6']
    owner.remember_all([*risky, "\t=7", " =8"], entity="=9", source="@x", session="-s", tags=["=t"])
    content = exported(owner, format="csv")
    cells = [cell for row in csv.reader(io.StringIO(content)) for cell in row]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.lstrip(" ").startswith((*"=+-@\t\r＝",))]
    imported(outsider, content)
    memories = records(outsider, "memory")
    assert texts(memories)[:7] == risky
    assert {(one["entity"], *one["tags"]) for one in memories} == {("=9", "=t")}


def test_an_export_is_a_download_of_its_type_and_refuses_what_it_does_not_know(owner):
    for name, media_type in zip(
        FORMATS, ["application/x-ndjson", "text/markdown", "text/csv"], strict=True
    ):
        headers = {"Accept": media_type}
        response = owner.request("GET", "/export", format=name, namespace='a/"b"', headers=headers)
        assert response.headers["content-type"].startswith(media_type)
        assert response.headers["content-disposition"].startswith('attachment; filename="a-b-20')
    assert fields_at_fault(owner.request("GET", "/export", format="xml")) == ["format"]
    assert fields_at_fault(owner.request("GET", "/export", namespaces="web")) == ["namespaces"]
    assert owner.http.get("/api/v1/export").status_code == 401


def test_an_export_is_whole_after_the_records_of_jobs_were_deleted(owner, outsider):
    done = owner.ingest("We chose pnpm because npm breaks the lockfile.")
    waiting = owner.post("/ingest", text="We decided that the kiln stays in the basement.")
    for job in (done, waiting):
        steering.delete(owner.principal, job["id"], force=True)
    job = outsider.ok("POST", "/import", content=owner.request("GET", "/export").content)
    work()
    assert outsider.get(f"/jobs/{job['id']}")["status"] == "completed"
    ingests = [one for one in outsider.get("/jobs")["results"] if one["type"] == "ingest"]
    assert [one["status"] for one in ingests] == ["cancelled", "completed"]
