"""The official conformance scenarios that need no fixture tools. See docs/agents.md."""

import re

import pytest

from tests.interop.programs import BIN, HERE, run
from tests.laptop import serving

ON_BOTH = ["tools-list", "prompts-list", "resources-list", "dns-rebinding-protection"]
SCENARIOS = {
    "2025-11-25": [*ON_BOTH, "server-initialize", "ping"],
    "2026-07-28": [
        *ON_BOTH,
        "caching",
        "sep-2164-resource-not-found",
        "http-header-validation",
        "server-sse-multiple-streams",
        "server-stateless",
    ],
}


@pytest.fixture
def url(owner):
    """The suite cannot send a key, so a proxy adds one. It keeps Host and Origin."""

    def forward(request, body):
        headers = [(name, value.strip()) for name, value in request.headers.items()]
        headers.append(("Authorization", f"Bearer {owner.key}"))
        answer = owner.http.request(request.command, "/mcp", content=body, headers=headers)
        media_type = answer.headers.get("content-type", "text/plain")
        return answer.status_code, {"Content-Type": media_type}, answer.content

    owner.remember("There is one resource to list and to read.")
    with serving(forward) as address:
        yield f"{address}/mcp"


@pytest.mark.parametrize(
    ("revision", "scenario"), [(one, name) for one, names in SCENARIOS.items() for name in names]
)
def test_scenario(url, revision, scenario, tmp_path):
    options = ["--url", url, "--scenario", scenario, "--spec-version", revision]
    if scenario == "server-stateless":
        options += ["--expected-failures", HERE / "needs-fixtures.yml"]
    said = run(BIN / "conformance", "server", *options, cwd=tmp_path)
    print(re.search(r"Passed: [1-9].*", said)[0])
