"""A loopback server that speaks the chat completions protocol with scripted replies.

with FakeLlm(failure(429), extraction(topic="Fixed the build")) as llm:
    extract_with_llm("Fixed the build", llm.config())
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from ingest.extraction.llm import LlmConfig

API_KEY = "made-up-" + "llm-key"


@dataclass(frozen=True)
class Reply:
    body: bytes = b""
    status: int = 200
    hangs: bool = False
    trickles: bool = False
    disconnects: bool = False
    retry_after: str = ""


@dataclass(frozen=True)
class Request:
    path: str
    authorization: str
    body: dict


HANG = Reply(hangs=True)
TRICKLE = Reply(trickles=True)
DISCONNECT = Reply(disconnects=True)


def completion(content, *, finish_reason="stop", refusal=None, tokens=100):
    """With `tokens=None` the server reports no usage."""
    message = {"role": "assistant", "content": content, "refusal": refusal}
    body = {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": "fake",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
    }
    if tokens is not None:
        body["usage"] = {"prompt_tokens": tokens, "completion_tokens": 0, "total_tokens": tokens}
    return Reply(json.dumps(body).encode())


def extraction(*, tokens=100, **fields):
    empty = {"topic": "", "concepts": [], "statements": [], "relations": [], "open_items": []}
    return completion(json.dumps(empty | fields), tokens=tokens)


def concept(label, *quotes, aliases=()):
    return {"label": label, "quotes": quotes, "aliases": aliases}


def statement(quote, kind="decision", entity="", confidence=0.9):
    return {"quote": quote, "kind": kind, "entity": entity, "confidence": confidence}


def relation(source, type, target, quote, confidence=0.8):
    ends = {"source": source, "target": target}
    return ends | {"type": type, "quote": quote, "confidence": confidence}


def failure(status, message="Something went wrong."):
    return Reply(json.dumps({"error": {"message": message}}).encode(), status)


class FakeLlm(ThreadingHTTPServer):
    """Gives its `replies` in order, and the last one from then on."""

    def __init__(self, *replies):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies = list(replies) or [extraction()]
        self.requests = []
        self.base_url = f"http://127.0.0.1:{self.server_port}/v1"
        self.stopping = threading.Event()
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exc_info):
        self.stopping.set()
        self.shutdown()
        self.server_close()

    def config(self, *, timeout=10.0):
        return LlmConfig(self.base_url, API_KEY, "fake", timeout)

    def reply_to(self, request):
        with self._lock:
            self.requests.append(request)
            return self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.reply_to(Request(self.path, self.headers["Authorization"], body))
        if reply.hangs:
            self.server.stopping.wait()
        elif not reply.disconnects:
            with suppress(ConnectionError):  # The client may have given up.
                self._send(reply)

    def _send(self, reply):
        self.send_response(reply.status)
        self.send_header("Content-Type", "application/json")
        if reply.retry_after:
            self.send_header("Retry-After", reply.retry_after)
        self.end_headers()
        while reply.trickles and not self.server.stopping.wait(0.02):
            self.wfile.write(b" ")
        self.wfile.write(reply.body)

    def log_message(self, *args):
        pass
