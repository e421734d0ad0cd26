"""What a hook costs, and when it speaks: python -m benchmarks.hooks [TASKS CONVERSATIONS]

The time is a whole hook process's, less that of the same requests on an open connection, taken
in turns. With data files, it also counts the prompts that get a hint.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median, quantiles
from typing import Any

from benchmarks import corpora
from benchmarks.service import Api, running_service

HOOK = Path(__file__).parent.parent / "plugin/scripts/hook.sh"
NAMESPACE = "git.example.com/acme/shop"
PROMPT = "Why do refunds lose cents when each invoice line is rounded?"
FILE = "src/cart.py"
ROUNDS = 30
THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7)

_ON_FILE = {"query": FILE, "paths": [FILE], "limit": 6}
_READ = {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": FILE}}
EVENTS: dict[str, tuple[dict[str, Any], list[tuple[str, dict[str, Any]]]]] = {
    "start": ({"hook_event_name": "SessionStart"}, [("/briefing", {})]),
    "prompt": (
        {"hook_event_name": "UserPromptSubmit", "prompt": PROMPT},
        [("/recall", {"query": PROMPT, "limit": 6})],
    ),
    "a new file": (_READ, [("/recall", _ON_FILE), ("/recall", _ON_FILE | {"scoped": True})]),
    "the same file": (_READ, []),
    "stop": ({"hook_event_name": "Stop"}, []),
}


def times(api: Api, home: Path) -> None:
    project = home / "shop"
    (project / FILE).parent.mkdir(parents=True)
    (project / FILE).touch()
    for arguments in (["init", "-q"], ["remote", "add", "origin", f"https://{NAMESPACE}"]):
        subprocess.run(["git", "-C", project, *arguments], check=True)
    environment = {"HOME": str(home), "PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
    environment |= {"TEAMLORE_URL": f"http://127.0.0.1:{api.port}", "TEAMLORE_KEY": api.key}
    taken: dict[str, list[tuple[float, float, float]]] = {name: [] for name in EVENTS}
    bare = []
    for session in range(ROUNDS + 1):
        started = time.perf_counter()
        subprocess.run(["python3", "-c", ""], env=environment, check=True)
        bare.append(time.perf_counter() - started)
        for name, (event, requests) in EVENTS.items():
            payload = json.dumps(event | {"session_id": str(session), "cwd": str(project)})
            started, used = time.perf_counter(), sum(os.times()[2:4])
            said = subprocess.check_output(["sh", HOOK], input=payload, env=environment, text=True)
            ended, used = time.perf_counter(), sum(os.times()[2:4]) - used
            assert "systemMessage" not in said, said
            for path, body in requests:
                api.post(path, namespaces=[NAMESPACE], **body)
            taken[name].append((ended - started, time.perf_counter() - ended, used))
    print(
        f"Python with nothing to do: {median(bare) * 1000:.0f} ms, at load {os.getloadavg()[0]:.1f}"
    )
    for name, [_, *rounds] in taken.items():
        added = [(whole - server) * 1000 for whole, server, _ in rounds]
        print(
            f"{name}: adds {median(added):.0f} ms (p95 {quantiles(added, n=20)[-1]:.0f}) to the "
            f"server's {median(one[1] for one in rounds) * 1000:.0f} ms, "
            f"on {mean(one[2] for one in rounds) * 1000:.0f} ms of CPU"
        )


def best_scores(api: Api, tasks: Any, conversations: Any) -> Iterator[tuple[str, float, bool]]:
    """For each prompt: its group, the best memory's score, and whether its task needs that one."""
    said = [m["content"] for c in conversations for m in c["messages"] if m["role"] == "user"]
    for number, item in enumerate(tasks):
        name, lines = f"repository-{number}", item["text"].split("\n")
        api.finished(
            api.send("POST", f"/import?namespace={name}&filename=AGENTS.md", item["text"].encode())
        )
        prompts = [("its own tasks", one["task"], one["needed"]) for one in item["tasks"]]
        prompts += [("idle prompts", one, []) for one in item["idle"]]
        prompts += [("other projects' prompts", one, []) for one in said[number :: len(tasks)]]
        for group, prompt, needed in prompts:
            found = api.post("/recall", query=prompt[:2000], namespaces=[name], limit=1)["results"]
            words = _fours(found[0]["text"]) if found else set()
            rules = (_fours(" ".join(lines[n - 1] for n in rule)) for rule in needed)
            is_needed = any(
                len(rule & words) >= 0.4 * min(len(rule), len(words)) > 0 for rule in rules
            )
            yield group, found[0]["score"] if found else 0, is_needed


def _fours(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[n : n + 4]) for n in range(len(words) - 3)}


def hints(api: Api, *files: str) -> None:
    scores = list(best_scores(api, *(json.loads(Path(one).read_text())["items"] for one in files)))
    for group in dict.fromkeys(one[0] for one in scores):
        own = [one for one in scores if one[0] == group]
        for least in THRESHOLDS:
            hinted = [is_needed for _, score, is_needed in own if score >= least]
            print(
                f"{group}, from {least}: {len(hinted)} of {len(own)} hinted, {sum(hinted)} needed"
            )


def main() -> None:
    with running_service() as service, tempfile.TemporaryDirectory() as home:
        api = service.new_team()
        teams = map(corpora.team, corpora.TEAMS)
        api.remember_all(
            [{"text": m["text"]} for t in teams for m in t.memories], namespace=NAMESPACE
        )
        service.settle()
        times(api, Path(home))
        if sys.argv[1:]:
            hints(service.new_team(), *sys.argv[1:])


if __name__ == "__main__":
    main()
