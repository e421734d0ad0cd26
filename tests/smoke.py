"""Build the wheel, install it outside the checkout, and run the memory loop against `teamlore up`.

It starts from an empty data directory, so the servers and the model are really downloaded.
"""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

ROOT = Path(__file__).parent.parent
DEVTEAM = json.loads((ROOT / "teamlore/demo/devteam.json").read_text())


def install(folder):
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "build", "--wheel", "--out-dir", folder, ROOT], check=True)
    subprocess.run([*uv, "venv", "--python", sys.executable, folder / "venv"], check=True)
    into = ["--python", folder / "venv/bin/python"]
    pinned = ["--constraint", ROOT / "requirements.lock"]
    subprocess.run([*uv, "pip", "install", *into, *pinned, *folder.glob("*.whl")], check=True)
    return folder / "venv/bin/teamlore"


def install_client(folder):
    """Alone, as on a laptop."""
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "build", "--wheel", "--out-dir", folder, ROOT / "client"], check=True)
    subprocess.run([*uv, "venv", "--python", sys.executable, folder / "venv"], check=True)
    into = ["--python", folder / "venv/bin/python"]
    subprocess.run([*uv, "pip", "install", *into, *folder.glob("*.whl")], check=True)
    return folder / "venv/bin/lore"


def use_client(folder, url, key):
    lore = install_client(folder)
    options = {"cwd": folder, "env": {"HOME": str(folder), "PATH": os.defpath}, "text": True}
    for arguments in (["login", url, "--key", key], ["connect", "codex", "--yes"], ["doctor"]):
        subprocess.run([lore, *arguments], check=True, **options)
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "first"})
    assert "▸" in str(
        json.loads(subprocess.check_output([lore, "hook", "codex"], input=event, **options))
    )


async def run_loop(url, key):
    headers = {"Authorization": f"Bearer {key}"}
    async with httpx2.AsyncClient(base_url=url, headers=headers, timeout=60) as http:
        assert (await http.get("/api/v1/docs")).is_success
        async with Client(streamable_http_client(f"{url}/mcp", http_client=http)) as agent:
            jobs = await save(agent)
        async with asyncio.timeout(120):
            for job in jobs:
                while (await http.get(f"/api/v1/jobs/{job}")).json()["status"] != "completed":
                    await asyncio.sleep(0.2)
        async with Client(streamable_http_client(f"{url}/mcp", http_client=http)) as agent:
            await start_next_session(agent)


async def call(agent, tool, **arguments):
    result = await agent.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def save(agent):
    for memory in DEVTEAM["memories"]:
        await call(agent, "remember", **{name: memory[name] for name in ("text", "kind", "entity")})
    return [(await call(agent, "ingest", text=one["text"]))["id"] for one in DEVTEAM["sessions"]]


async def start_next_session(agent):
    briefing = await call(agent, "briefing", task="Add partial refunds")
    assert "Refunding a charge" in briefing["text"]
    assert "Recent concepts" in briefing["text"]
    recalled = await call(agent, "recall", query="Is VAT rounded on each invoice line?")
    best = [memory["text"] for memory in recalled["results"][:3]]
    assert any("invoice total" in text for text in best), best  # Only a summary said this.
    print(briefing["text"])


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        teamlore = install(folder)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        foreign = ("TEAMLORE_", "DATABASE_URL", "REDIS_URL", "PYTHONPATH")
        env = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
        env["TEAMLORE_DATA_DIR"] = str(folder / "data")
        options = {"cwd": folder, "env": env, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([teamlore, "up", f"--port={port}"], **options) as up:
            try:
                key = next(line for line in up.stdout if "TEAMLORE_KEY=" in line).split("=")[1]
                asyncio.run(run_loop(f"http://127.0.0.1:{port}", key.strip()))
                use_client(folder / "laptop", f"http://127.0.0.1:{port}", key.strip())
            finally:
                up.send_signal(signal.SIGINT)
        assert up.returncode == 0
    print("The installed wheel ran the whole loop.")


if __name__ == "__main__":
    main()
