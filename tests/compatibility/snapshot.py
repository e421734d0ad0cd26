"""Record this release: python -m tests.compatibility.snapshot

It writes a folder named for the version, which no later release changes.
"""

import gzip
import json
from pathlib import Path

from benchmarks.service import running_service
from teamlore import __version__
from tests.compatibility.imports import used_by_doors

RELEASES = Path(__file__).with_name("releases")
QUESTION = "Should I use npm to install packages?"
ANSWER = "We chose pnpm because npm breaks the lockfile."


def api_schema():
    from drf_spectacular.generators import SchemaGenerator

    return json.loads(json.dumps(SchemaGenerator().get_schema(public=True)))


def tool_schemas():
    """With the limits that a listing leaves out, and with each action and URL's query."""
    from teamlore.mcp.dialects import DIALECTS
    from teamlore.mcp.tools import ActionTool
    from teamlore.schemas import flat_schema

    inputs = {}
    for path, dialect in DIALECTS.items():
        inputs[f"{path}?"] = dialect.connection
        for tool in [*dialect.tools, *dialect.prompts]:
            if isinstance(tool, ActionTool):
                inputs |= {f"{path} {tool.name}.{a.name}": a.arguments for a in tool.actions}
            else:
                inputs[f"{path} {tool.name}"] = tool.arguments
    return {name: flat_schema(model) for name, model in inputs.items()}


def _fill(api):
    """A little of every kind of row."""
    api.post("/memories", text=ANSWER, tags=["tools"], pinned=True, metadata={"ticket": 7})
    api.post("/memories", text="部署前必须运行数据库迁移", namespace="@me")
    api.post("/namespaces", name="shop", review="review_first", half_life_days={"task": 7})
    api.post("/memories", text="Refunds live in src/refunds.py.", namespace="shop", session="s1")
    old = api.post("/memories", text="The pool size is 10.")
    new = api.post("/memories", text="The pool size is 20.", supersedes=[old["id"]])
    api.post("/memories", text="The pool size is 50.")
    api.send("PATCH", f"/memories/{new['id']}", b'{"entity": "database"}')
    api.post(f"/memories/{new['id']}/feedback", signal="helpful")
    api.send("DELETE", f"/memories/{api.post('/memories', text='A mistake.')['id']}")
    summary = "We decided that checkout requires the Kafka cluster.\nNext step: size the cluster."
    api.finished(api.post("/ingest", text=summary, session="s2"))
    api.finished(api.send("POST", "/import?filename=AGENTS.md", b"# Rules\n- Run the linter.\n"))
    mirrored = b"# Web\n- Buttons come from the kit.\n"
    api.finished(api.send("POST", "/import?filename=web/AGENTS.md&sync=true", mirrored))
    api.post("/memories", text="Builds run on Bazel.", cues=["How do I compile?"], paths=["ci/"])
    said = [{"role": "user", "content": "I'm vegetarian and allergic to nuts."}]
    api.finished(api.post("/ingest", messages=said, subject="user-42"))
    api.post("/invitations", role="viewer")


def main():
    folder = RELEASES / __version__
    folder.mkdir(parents=True)
    with running_service() as service:
        from accounts.authentication import authenticate
        from ingest.exporting import ExportRequest, export
        from ingest.workers import maintenance
        from teamlore.postgres.backups import back_up

        api = service.new_team()
        _fill(api)
        service.wait_for_workers()
        owner = authenticate(f"Bearer {api.key}")
        maintenance.maintain(owner.team_id)
        (folder / "export.jsonl").write_bytes(b"".join(export(owner, ExportRequest()).parts))
        dump = back_up(folder / "database.dump")
        (folder / "database.dump.gz").write_bytes(gzip.compress(dump.read_bytes(), mtime=0))
        dump.unlink()
        (folder / "key.txt").write_text(f"{api.key}\n")  # It opens nothing but this dump.
        (folder / "imports.json").write_text(json.dumps(used_by_doors()) + "\n")
        for name, schema in [("openapi", api_schema()), ("tools", tool_schemas())]:
            (folder / f"{name}.json").write_text(json.dumps(schema, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
