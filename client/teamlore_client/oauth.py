"""Signing in through the browser: the code flow with PKCE, and a listener on loopback."""

from __future__ import annotations

import base64
import hashlib
import json
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Empty, Queue
from typing import Any, Callable
from urllib.parse import parse_qsl, urlencode, urlsplit

from teamlore_client import accounts, transport
from teamlore_client.api import API
from teamlore_client.errors import LoreError

WAIT_SECONDS = 600


def sign_in(url: str, show: Callable[[str], object]) -> dict[str, Any]:
    """`show` takes the address that the person must open. Gives what is to be stored."""
    issuer = transport.fetch("GET", f"{url}/.well-known/oauth-authorization-server")["issuer"]
    if issuer != url:
        raise LoreError(f"This service calls itself {issuer}. Sign in there, or use --key.")
    verifier, state = secrets.token_urlsafe(48), secrets.token_urlsafe(16)
    answers: Queue[dict[str, str]] = Queue()
    with ThreadingHTTPServer(("127.0.0.1", 0), _handler(state, answers)) as listener:
        redirect = f"http://127.0.0.1:{listener.server_port}/callback"
        own = {"client_id": _register(url, redirect), "redirect_uri": redirect}
        threading.Thread(target=listener.serve_forever, args=[0.05], daemon=True).start()
        try:
            show(_consent_address(url, verifier, state=state, **own))
            answer = answers.get(timeout=WAIT_SECONDS)
        except Empty:
            raise LoreError("Nobody signed in. With no browser here, use --key.") from None
        finally:
            listener.shutdown()
    if "code" not in answer or answer.get("iss") != url:
        raise LoreError(f"Not signed in. {answer.get('error_description', '')}".strip())
    grant = {"grant_type": "authorization_code", "code": answer["code"], "code_verifier": verifier}
    return {
        "url": url,
        "client_id": own["client_id"],
        **accounts.ask_for_tokens(url, **grant, **own),
    }


def sign_out(login: dict[str, Any]) -> None:
    form = {"token": login["refresh_token"], "client_id": login["client_id"]}
    accounts.post_form(f"{login['url']}/oauth/revoke", form)


def _register(url: str, redirect: str) -> str:
    client = {
        "client_name": "lore",
        "redirect_uris": [redirect],
        "token_endpoint_auth_method": "none",
    }
    body, headers = json.dumps(client).encode(), {"Content-Type": "application/json"}
    return transport.fetch("POST", f"{url}/oauth/register", body, headers, retries=2)["client_id"]


def _consent_address(url: str, verifier: str, **more: str) -> str:
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest())
    query = {
        "response_type": "code",
        "code_challenge": challenge.decode().rstrip("="),
        "code_challenge_method": "S256",
        "scope": "read write",
        "resource": [url + API, f"{url}/mcp"],
        **more,
    }
    return f"{url}/oauth/authorize?{urlencode(query, doseq=True)}"


def _handler(state: str, answers: Queue[dict[str, str]]) -> type[BaseHTTPRequestHandler]:
    class Callback(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            answer = dict(parse_qsl(urlsplit(self.path).query))
            if answer.get("state") != state:
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(b"You can close this page, and go back to the terminal.")
            answers.put(answer)

        def log_message(self, *arguments: Any) -> None:
            """The request's line holds the code."""

    return Callback
