"""What a hook costs: python -m benchmarks.hooks

The time is a whole hook process's, less that of the same requests on an open connection, taken
in turns.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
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

_READ = {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": FILE}}
EVENTS: dict[str, tuple[dict[str, Any], list[tuple[str, dict[str, Any]]]]] = {
    "start": ({"hook_event_name": "SessionStart"}, [("/briefing", {})]),
    "prompt": (
        {"hook_event_name": "UserPromptSubmit", "prompt": PROMPT},
        [("/hints", {"prompt": PROMPT})],
    ),
    "a new file": (_READ, [("/hints", {"paths": [FILE]})]),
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


def main() -> None:
    with running_service() as service, tempfile.TemporaryDirectory() as home:
        api = service.new_team()
        teams = map(corpora.team, corpora.TEAMS)
        api.remember_all(
            [{"text": m["text"]} for t in teams for m in t.memories], namespace=NAMESPACE
        )
        service.settle()
        times(api, Path(home))


if __name__ == "__main__":
    main()
