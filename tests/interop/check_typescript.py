import json
import os

import pytest

from tests.interop.programs import HERE, run

LESSON = "Events go through Kafka."
CALLS = [
    ("/mcp", "remember", {"text": LESSON}),
    ("/mcp/pensyve", "pensyve_recall", {"query": "kafka"}),
    ("/mcp/mnemo", "memory", {"action": "search", "query": "kafka", "context_type": None}),
    ("/mcp/plur", "plur_recall", {"query": "kafka"}),
    ("/mcp/kappa", "session_ingest", {"text": LESSON}),
]


@pytest.mark.parametrize(("generation", "protocol"), [("1", "2025-11-25"), ("2", "2026-07-28")])
def test_the_typescript_client_uses_every_endpoint(owner, generation, protocol):
    given = {"URL_OF_SERVICE": str(owner.http.base_url), "KEY": owner.key}
    given |= {"GENERATION": generation, "CALLS": json.dumps(CALLS)}
    answers = json.loads(run("node", HERE / "client.js", env=os.environ | given))
    native, *recalled, kappa = answers
    assert {answer["protocol"] for answer in answers} == {protocol}
    assert all(LESSON in str(one) for one in [native["resource"], native["prompt"], *recalled])
    assert "saved" in kappa["content"][0]["text"]
