"""Importing and exporting, as a caller does them."""

import json

from ingest.workers import running


def upload(caller, content, **params):
    content = content.encode() if isinstance(content, str) else content
    headers = {"Content-Type": "application/octet-stream"}
    return caller.request("POST", "/import", content=content, headers=headers, **params)


def queued(caller, content, **params):
    response = upload(caller, content, **params)
    assert response.status_code == 202, response.text
    return response.json()


def finished(caller, job):
    """Without joining its memories to the graph, which takes longer than the import."""
    while running.run_next_step():
        pass
    return caller.get(f"/jobs/{job['id']}")


def imported(caller, content, **params):
    job = finished(caller, queued(caller, content, **params))
    assert job["status"] == "completed", job
    return job


def counts(job):
    return tuple(job["imported"][outcome] for outcome in ("created", "skipped", "refused"))


def reasons(job, outcome):
    rows = job["imported"]["rows"]
    return {row["line"]: row["reason"] for row in rows if row["outcome"] == outcome}


def exported(caller, **params):
    response = caller.request("GET", "/export", **params)
    assert response.status_code == 200, response.text
    return response.text


def records(caller, of_type, **params):
    lines = map(json.loads, exported(caller, **params).splitlines())
    return [line for line in lines if line["type"] == of_type]


def by_text(caller, **params):
    """Every memory, whatever its status."""
    return {memory["text"]: memory for memory in records(caller, "memory", **params)}


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)
