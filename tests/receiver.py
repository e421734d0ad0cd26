"""A team's own server, which checks what it is sent with the Standard Webhooks library."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

from memory.webhooks import delivering


class Receiver(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http://127.0.0.1:{self.server_port}/in"
        self.requests, self.status, self.headers = [], 204, {}
        self.drips, self.closing = False, threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def subscribe(self, admin, **fields):
        made = admin.post("/webhooks", **{"url": self.url} | fields)
        self.secret, self.path = made["secret"], f"/webhooks/{made['id']}"
        return made

    def events(self):
        """What has come since the last call, once all that is due has been sent."""
        deliver()
        came, self.requests = self.requests, []
        return [Webhook(self.secret).verify(body, headers) for headers, body in came]

    def told(self):
        return sorted((event["type"], event["data"]["id"]) for event in self.events())


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((dict(self.headers), body))
        self.send_response(self.server.status)
        with suppress(OSError):
            while self.server.drips and not self.server.closing.wait(0.1):
                self.send_header("Still", "here")
                self.flush_headers()
            for name, value in self.server.headers.items():
                self.send_header(name, value)
            self.end_headers()

    def log_message(self, *_):
        pass


def deliver():
    """Do here what the senders would, until nothing is due."""
    while turn := delivering.claim():
        delivering.take(turn)
