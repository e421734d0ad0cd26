"""The REST API."""

from __future__ import annotations

import copy
import json
import os
import time
from typing import IO, TYPE_CHECKING, Any, Callable, Iterator, Sequence
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from teamlore_client import transport
from teamlore_client.errors import JobFailed, LoreError

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from teamlore_client import records

API = "/api/v1"
DEFAULT_URL = "http://127.0.0.1:8000"
NAMESPACE_HEADER = "Teamlore-Namespace"
_READS = ("/recall", "/briefing", "/hints")
_FOR_NO_SUBJECT = ("/me", "/namespaces", "/mirrors", "/subjects")


class Client:
    """`url` and `key` default to `TEAMLORE_URL` and `TEAMLORE_KEY`. A function may give the key.

    With a `namespace`, writes go there, and reads cover it, `default` and `@me`, unless a call
    names its own. A write carries an idempotency key, so that no retry does it twice.
    """

    def __init__(
        self,
        url: str | None = None,
        key: str | Callable[[], str] | None = None,
        *,
        namespace: str | None = None,
        timeout: float = 30,
        retries: int = 3,
    ) -> None:
        self.url = transport.origin_of(url or os.environ.get("TEAMLORE_URL") or DEFAULT_URL)
        self.namespace, self.timeout, self.retries = namespace, timeout, retries
        self._key = key or os.environ.get("TEAMLORE_KEY", "")
        self.subject: str | None = None

    def about(self, subject: str) -> Client:
        """A client whose every call is for this end user of your application."""
        if not (isinstance(subject, str) and subject):  # Or the call would be for the whole team.
            raise LoreError(f"A subject is a string that is not empty, not {subject!r}.")
        client = copy.copy(self)
        client.subject = subject
        return client

    def me(self) -> records.Identity:
        return self.request("GET", "/me")

    def remember(
        self,
        text: str,
        *,
        idempotency_key: str | None = None,
        **fields: Unpack[records.MemoryFields],
    ) -> records.Written:
        body = {"text": text, **fields}
        return self.request("POST", "/memories", body, idempotency_key=idempotency_key)

    def remember_all(
        self, memories: Sequence[records.NewMemory], *, idempotency_key: str | None = None
    ) -> list[records.Written]:
        """Up to 100, all or none."""
        body = {"memories": list(memories)}
        answer = self.request("POST", "/memories/batch", body, idempotency_key=idempotency_key)
        return answer["results"]

    def memories(self, **filters: Unpack[records.MemoryListing]) -> Iterator[records.Memory]:
        """All of them, newest first, fetched `limit` at a time."""
        return self.pages("/memories", filters)

    def memory(self, id: str) -> records.Memory:
        return self.request("GET", f"/memories/{_part(id)}")

    def edit(self, id: str, **fields: Unpack[records.MemoryEdit]) -> records.Memory:
        return self.request("PATCH", f"/memories/{_part(id)}", fields)

    def forget(self, id: str) -> records.Memory:
        return self.request("DELETE", f"/memories/{_part(id)}")

    def restore(self, id: str) -> records.Memory:
        return self.request("POST", f"/memories/{_part(id)}/restore")

    def feedback(self, id: str, signal: records.Signal) -> records.Memory:
        return self.request("POST", f"/memories/{_part(id)}/feedback", {"signal": signal})

    def recall(self, query: str, **options: Unpack[records.RecallOptions]) -> records.RecallResults:
        return self.request("POST", "/recall", {"query": query, **options})

    def briefing(self, **options: Unpack[records.BriefingOptions]) -> records.Briefing:
        return self.request("POST", "/briefing", options)

    def ingest(
        self,
        content: str | Sequence[records.Message],
        *,
        idempotency_key: str | None = None,
        **options: Unpack[records.IngestOptions],
    ) -> records.Job:
        """A text, or a conversation's messages."""
        given = {"text": content} if isinstance(content, str) else {"messages": list(content)}
        return self.request(
            "POST", "/ingest", {**given, **options}, idempotency_key=idempotency_key
        )

    def import_file(
        self, file: bytes | IO[bytes], **options: Unpack[records.ImportOptions]
    ) -> records.Job:
        """It has no idempotency key, so only a `sync` is sent again after a lost answer."""
        is_sync = options.get("sync", False)
        url, headers = self._url("/import", options), self._headers("application/octet-stream")
        return transport.fetch("POST", url, file, headers, repeatable=is_sync, **self._patience)

    def export(self, **options: Unpack[records.ExportOptions]) -> Iterator[bytes]:
        """The file in parts. It raises `Unreachable` if the file breaks off."""
        url = self._url("/export", options)
        return transport.stream("GET", url, None, self._headers(), **self._patience)

    def jobs(self, **filters: Unpack[records.JobListing]) -> Iterator[records.JobSummary]:
        return self.pages("/jobs", filters)

    def job(self, id: str) -> records.Job:
        return self.request("GET", f"/jobs/{_part(id)}")

    def wait(
        self,
        job: records.Job,
        *,
        patience: float = 600,
        on_progress: Callable[[records.Job], object] = lambda job: None,
    ) -> records.Job:
        """Until it is completed or awaits approval. `patience` is seconds without progress."""
        pause, moved_at = 0.1, time.monotonic()
        client = self.about(subject) if (subject := job.get("subject")) else self
        while job["status"] in ("queued", "running"):
            on_progress(job)
            if time.monotonic() - moved_at > patience:
                raise LoreError(f"Job {job['id']} is still {job['status']}. Is a worker running?")
            time.sleep(pause)
            before, job, pause = job["progress"], client.job(job["id"]), min(pause * 1.5, 2)
            moved_at = moved_at if job["progress"] == before else time.monotonic()
        if job["status"] in ("failed", "cancelled"):
            raise JobFailed(job)
        return job

    def subjects(self, **filters: Unpack[records.SubjectListing]) -> Iterator[records.Subject]:
        return self.pages("/subjects", filters)

    def erase_subject(self, subject: str) -> records.Erased:
        """All that is stored for one end user. It cannot be undone."""
        return self.request("DELETE", f"/subjects/{_part(subject)}")

    def namespaces(self) -> list[records.Namespace]:
        return list(self.pages("/namespaces"))

    def mirrors(self, namespace: str) -> list[records.Mirror]:
        """The files that were imported with `sync`, and still have rules."""
        return list(self.pages("/mirrors", {"namespace": namespace}))

    def report_tree(self, namespace: str, listing: bytes) -> records.TreeReport:
        """`listing` is the output of `git ls-tree -r HEAD`."""
        url = self._url(f"/namespaces/{quote(namespace)}/tree")
        headers = self._headers("application/octet-stream", new_idempotency_key())
        return transport.fetch("POST", url, listing, headers, **self._patience)

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        query: Any = None,
        idempotency_key: str | None = None,
    ) -> Any:
        """Any route, by its path under /api/v1."""
        if method != "GET" and path not in _READS:
            idempotency_key = idempotency_key or new_idempotency_key()
        content = None if body is None else json.dumps(body).encode()
        headers = self._headers("application/json", idempotency_key)
        # The service does not keep the answers of these, since they hold secrets.
        repeatable = method == "GET" or not path.startswith(("/keys", "/members", "/invitations"))
        url = self._url(path, query)
        return transport.fetch(
            method, url, content, headers, repeatable=repeatable, **self._patience
        )

    def pages(self, path: str, query: Any = None) -> Iterator[Any]:
        """Every item of any list."""
        while True:
            page = self.request("GET", path, query=query)
            yield from page["results"]
            if not page.get("next"):
                return
            # Only its query, since the service's public address may not be the one that we reach.
            query = dict(parse_qsl(urlsplit(page["next"]).query))

    def mcp(self, message: Any, headers: dict[str, str] | None = None) -> Any:
        """Pass one JSON-RPC message to the MCP endpoint."""
        headers = {**self._headers("application/json"), **(headers or {})}
        headers["Accept"] = "application/json, text/event-stream"
        url, content = f"{self.url}/mcp?output=text", json.dumps(message).encode()
        return transport.fetch("POST", url, content, headers, repeatable=False, **self._patience)

    @property
    def _patience(self) -> dict[str, Any]:
        return {"timeout": self.timeout, "retries": self.retries}

    def _url(self, path: str, query: Any = None) -> str:
        given = {
            name: json.dumps(value) if isinstance(value, dict) else value
            for name, value in (query or {}).items()
            if value is not None
        }
        is_for_subject = self.subject and f"/{path.split('/')[1]}" not in _FOR_NO_SUBJECT
        if is_for_subject and given.setdefault("subject", self.subject) != self.subject:
            raise LoreError("This client is for another subject.")
        return f"{self.url}{API}{path}{'?' if given else ''}{urlencode(given)}"

    def _headers(self, media_type: str = "", idempotency_key: str | None = None) -> dict[str, str]:
        key = (self._key() if callable(self._key) else self._key).strip()
        if not (key and key.isascii() and key.isprintable()):
            raise LoreError("Give an API key, or set TEAMLORE_KEY. It is one line, starting tl_.")
        headers = {
            "Authorization": f"Bearer {key}",
            "Content-Type": media_type,
            "Idempotency-Key": idempotency_key,
            NAMESPACE_HEADER: quote(self.namespace or "", safe="/:@"),
        }
        return {name: value for name, value in headers.items() if value}


def new_idempotency_key() -> str:
    return os.urandom(16).hex()


def _part(id: object) -> str:
    return quote(str(id), safe="")
