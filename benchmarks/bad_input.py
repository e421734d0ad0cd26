"""Generated requests to every REST operation and MCP tool. None may be answered with a 500.

python -m benchmarks.bad_input [--examples 100] [--seed 1]
"""

import argparse
import json
import logging
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

import httpx2
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable
from hypothesis_jsonschema import from_schema

from benchmarks.service import running_service

ANY_JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(st.characters())
    | st.sampled_from(["", "null", "*", "@me", "\0", "\ud800", "[1,", "9" * 30, "0001-01-01"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=4,
)
# They would take away the key that the run depends on.
SPARED = {"delete_team", "remove_member", "change_role", "transfer_ownership"}
# Workers would post to whatever address was generated.
SPARED |= {"create_webhook", "change_webhook"}
INTERNAL_ERROR = -32603


class Run:
    """Sends with an admin's key, and mixes in ids that exist, so that calls get past a 404."""

    def __init__(self, url: str, key: str, examples: int, seed: int) -> None:
        self.url, self.examples, self.seed = url, examples, seed
        self.headers = {"Authorization": f"Bearer {key}"}
        self.http = httpx2.Client(base_url=url, headers=self.headers, timeout=120)
        self.answers: Counter[str] = Counter()
        self.faults: list[str] = []
        text = {"text": "We decided that Alpha requires Kafka."}
        self.ids = {
            "memories": self.http.post("/api/v1/memories", json=text).json()["id"],
            "jobs": self.http.post("/api/v1/ingest", json=text).json()["id"],
        }

    def rest(self) -> None:
        schema = schemathesis.openapi.from_dict(self.http.get("/api/v1/schema").json())
        for found in schema.get_all_operations():
            operation = found.ok()
            if operation.definition.raw["operationId"] not in SPARED:
                for mode in schemathesis.GenerationMode:
                    cases = operation.as_strategy(generation_mode=mode)
                    self._for_each(st.tuples(cases, st.booleans()), self._request)

    def tools(self) -> None:
        for path, name, schema, fixed in _every_tool():
            valid = from_schema(schema)
            names = st.sampled_from([*schema["properties"], "unknown"])
            spoiling = st.dictionaries(names, ANY_JSON | st.just(self.ids["memories"]), max_size=2)
            arguments = st.builds(dict.__or__, valid, spoiling)
            self._for_each(arguments, partial(self._call, path, name, fixed))

    def _for_each(self, strategy: st.SearchStrategy[Any], send: Any) -> None:
        @seed(self.seed)
        @settings(
            max_examples=self.examples,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
            deadline=None,
            database=None,
            derandomize=False,
        )
        @given(strategy)
        def check(example: Any) -> None:
            send(example)

        try:
            check()
        except (Unsatisfiable, schemathesis.errors.SkipTest):  # It takes nothing to get wrong.
            self.answers["operations without bad input"] += 1

    def _request(self, example: tuple[schemathesis.Case, bool]) -> None:
        case, with_real_id = example
        real = self.ids.get(case.path.split("/")[3])
        if with_real_id and real and "id" in (case.path_parameters or {}):
            case.path_parameters["id"] = real
        status = case.call(base_url=self.url, headers=self.headers).status_code
        self.answers[f"REST {status // 100}xx"] += 1
        if status >= 500:
            self.faults.append(f"{status}: {case.as_curl_command()[:500]}")

    def _call(self, path: str, name: str, fixed: dict[str, Any], arguments: dict[str, Any]) -> None:
        call = {"name": name, "arguments": arguments | fixed}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
        headers = {"Content-Type": "application/json", "Accept": "application/json"}
        response = self.http.post(path, content=body, headers=headers)
        answer = response.json()
        answered = "result" in answer and not answer["result"].get("isError")
        self.answers["tool results" if answered else "tool refusals"] += 1
        if response.status_code >= 500 or answer.get("error", {}).get("code") == INTERNAL_ERROR:
            self.faults.append(f"{path}: {body[:500]}")


def _every_tool() -> Iterator[tuple[str, str, dict[str, Any], dict[str, Any]]]:
    """Each with its schema, and the argument that chooses it if it is one of a tool's actions."""
    from teamlore.mcp.dialects import DIALECTS
    from teamlore.mcp.tools import ActionTool

    for path, dialect in DIALECTS.items():
        url = f"{path}?profile=full" if path == "/mcp/plur" else path
        for tool in dialect.tools:
            if isinstance(tool, ActionTool):
                for action in tool.actions:
                    yield url, tool.name, action.schema, {"action": action.name}
            else:
                yield url, tool.name, tool.schema, {}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=100, help="For each operation and tool.")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with running_service() as service:
        logging.disable(logging.INFO)
        url = f"http://127.0.0.1:{service.port}"
        run = Run(url, service.new_team().key, arguments.examples, arguments.seed)
        run.rest()
        run.tools()
    print(*(f"{name}: {count:,}" for name, count in sorted(run.answers.items())), sep="\n")
    print(f"Faults: {len(run.faults)}", *run.faults, sep="\n")
    raise SystemExit(bool(run.faults))


if __name__ == "__main__":
    main()
