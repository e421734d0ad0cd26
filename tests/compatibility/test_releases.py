"""Programs written against a release keep working, and its data opens whole."""

import gzip
import json
from contextlib import suppress

import httpx2
import pytest
from django.conf import settings

from teamlore.local.servers import connect_as_superuser
from tests.compatibility import breaking, snapshot
from tests.support import Caller, free_port, process, texts, wait_for, work

every_release = pytest.mark.parametrize(
    "release", sorted(snapshot.RELEASES.iterdir()), ids=lambda folder: folder.name
)


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


def holds(new, old):
    """A later release may add fields."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def of_type(name, lines):
    return [line for line in lines if line["type"] == name]


@every_release
def test_no_route_or_tool_has_a_breaking_change(stack, release):
    api, tools = (json.loads((release / f"{n}.json").read_text()) for n in ("openapi", "tools"))
    assert list(breaking.in_api(api, snapshot.api_schema())) == []
    assert list(breaking.in_tools(tools, snapshot.tool_schemas())) == []


@every_release
def test_its_database_opens_whole_after_migrating(stack, release, tmp_path):
    name, dump, port = f"release_{release.name.replace('.', '_')}", tmp_path / "dump", free_port()
    dump.write_bytes(gzip.decompress((release / "database.dump.gz").read_bytes()))
    with connect_as_superuser(settings.DATA_DIR) as server:
        server.execute(f"CREATE DATABASE {name} OWNER teamlore TEMPLATE template0")
    with connect_as_superuser(settings.DATA_DIR, name) as database:
        database.execute("CREATE EXTENSION vector")
    url = settings.DATA_DIR.database_url.removesuffix("teamlore") + name
    for command in (["restore", str(dump)], ["prepare"]):
        with process(*command, DATABASE_URL=url) as child:
            assert child.wait() == 0

    with (
        process("serve", f"--port={port}", DATABASE_URL=url),
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as http,
    ):

        def is_ready():
            with suppress(httpx2.TransportError):
                return http.get("/readyz").is_success

        wait_for(is_ready)
        owner = Caller(http, (release / "key.txt").read_text().strip())
        exported = lines_of(owner.request("GET", "/export").text)
        assert holds(exported[1:], lines_of((release / "export.jsonl").read_text())[1:])
        assert texts(owner.recall(snapshot.QUESTION))[0] == snapshot.ANSWER
        made = {(one["origin"], bool(one["document"])) for one in of_type("memory", exported)}
        assert made >= {("extracted", True), ("saved", False)}
        assert made.isdisjoint({("saved", True), ("imported", True)})
        assert owner.remember("Written after the upgrade.")["outcome"] == "created"


@every_release
def test_its_export_imports_whole(owner, release):
    export = (release / "export.jsonl").read_text()
    job = owner.ok("POST", "/import", content=export)
    work()
    assert owner.get(f"/jobs/{job['id']}")["imported"]["refused"] == 0
    before, after = lines_of(export), lines_of(owner.request("GET", "/export").text)
    assert [line["type"] for line in after] == [line["type"] for line in before]
    for field in ("text", "status", "namespace", "occurred_at", "strength"):
        old, new = ([one[field] for one in of_type("memory", lines)] for lines in (before, after))
        assert new == old
    assert texts(owner.recall(snapshot.QUESTION))[0] == snapshot.ANSWER
