import re
from pathlib import Path
from time import monotonic
from types import SimpleNamespace

from teamlore_client import api
from tests.mem0_client import client_of
from tests.support import work

MANUAL = Path(__file__).parents[3] / "docs/mem0.md"
ALL = {"OR": [{"user_id": {"in": ["ana", "ben"]}}, {"agent_id": "bot"}]}


def test_the_manuals_lines_move_every_memory_with_its_owners(owner, outsider, monkeypatch):
    """Another team stands in for Mem0's service."""
    old = client_of(outsider)
    given = {"infer": False, "timestamp": 1700000000, "metadata": {"a": [1]}, "categories": ["c"]}
    for whose in ({"user_id": "ben"}, {"agent_id": "bot"}):
        old.add("Likes tea.", **whose, **given)
    for run in ("one", "two"):
        old.add("Likes tea.", user_id="ana", run_id=run, **given)
    monkeypatch.setenv("TEAMLORE_URL", str(owner.http.base_url))
    monkeypatch.setenv("TEAMLORE_KEY", owner.key)
    monkeypatch.setattr(api, "time", SimpleNamespace(monotonic=monotonic, sleep=lambda _: work()))
    [lines] = re.findall(r"(?s)## Moving.*?```python\n(.*?)```", MANUAL.read_text())
    for _ in range(2):
        exec(lines, {"old": old})

    def held(client):
        found = client.get_all(filters=ALL)["results"]
        return sorted(str(one | {"id": None}) for one in found)

    assert held(client_of(owner)) == held(old)
    assert (len(held(old)), owner.memories()) == (4, [])
