"""A person's laptop, with a home of its own, and a network that can fail."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from django.db import connection

from tests.support import work

ROOT = Path(__file__).parent.parent
REMOTE = "git@git.example.com:acme/shop.git"
NAMESPACE = "git.example.com/acme/shop"


def git(directory, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, "-C", directory, *arguments], check=True, capture_output=True)


def clone(directory, remote=REMOTE, files=None):
    directory.mkdir(parents=True)
    git(directory, "init")
    if remote:
        git(directory, "remote", "add", "origin", remote)
    put(directory, files or {})
    return directory


def put(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(text.encode())


class Laptop:
    def __init__(self, home, url="", key=""):
        self.home, self.program = home, home / "my tools/lore"
        self.project = clone(home / "shop")
        start = f"import sys; sys.path[0] = {str(ROOT / 'client')!r}"
        script = f"#!{sys.executable}\n{start}\nfrom teamlore_client.__main__ import main\nmain()\n"
        put(home, {"my tools/lore": script})
        self.program.chmod(0o755)
        given = {"TEAMLORE_URL": str(url), "TEAMLORE_KEY": key}
        self.environment = {"HOME": str(home), "PATH": os.defpath}
        self.environment |= {name: value for name, value in given.items() if value}

    def run(self, *command, stdin="", code=0, cwd=None, **environment):
        done = subprocess.run(
            command,
            input=stdin,
            cwd=cwd or self.project,
            env=self.environment | environment,
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert done.returncode == code, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    def lore(self, *arguments, **options):
        """What it printed, on either stream."""
        done = self.run(self.program, *arguments, **options)
        return done.stdout + done.stderr

    def json(self, *arguments, **options):
        return json.loads(self.run(self.program, *arguments, "--json", **options).stdout)

    def hook(self, event, editor="claude-code", environment=None, **payload):
        given = {"session_id": "s1", "cwd": str(self.project), "hook_event_name": event} | payload
        done = self.run(self.program, "hook", editor, stdin=json.dumps(given), **environment or {})
        assert done.stderr == ""
        return json.loads(done.stdout or "{}")

    def waiting(self):
        return list(self.home.glob(".teamlore/accounts/*/*.waiting"))


def context_of(output):
    return output.get("hookSpecificOutput", {}).get("additionalContext", "")


@contextmanager
def serving(answer):
    """`answer(request, body)` gives a status, headers and a body, or None to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            if answered := answer(self, body):
                status, headers, content = answered
                self.send_response(status)
                for name, value in ({"Content-Length": len(content)} | headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(content)

        do_GET = do_POST = do_DELETE = do_PATCH = respond

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


class Network:
    """Passes requests on to the service. It can be `up`, `down`, or `lossy` of answers to POSTs."""

    def __init__(self, http):
        self.http, self.state, self.requests = http, "up", []

    def __call__(self, request, body):
        self.requests.append((request.command, request.path, body))
        if self.state == "down":
            return None
        headers = dict(request.headers)
        answer = self.http.request(request.command, request.path, content=body, headers=headers)
        if self.state == "lossy" and request.command == "POST":
            return None
        kept = {name: answer.headers.get(name) for name in ("Content-Type", "Retry-After")}
        return answer.status_code, {k: v for k, v in kept.items() if v}, answer.content


@contextmanager
def workers():
    """Does the workers' part in a thread, for commands that wait for a job."""
    done = threading.Event()

    def keep_working():
        while not done.wait(0.05):
            work()
        connection.close()

    thread = threading.Thread(target=keep_working)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
