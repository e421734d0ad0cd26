from __future__ import annotations

import sys
from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path

from teamlore_client import accounts, home, projects, records
from teamlore_client.commands import console
from teamlore_client.commands.console import Outcome, Progress, count
from teamlore_client.commands.memories import given

UPLOAD_SECONDS = 600
LISTED_ROWS = 20


def import_file(options: Namespace) -> Outcome:
    """Bring in a file: Markdown, a spreadsheet, or an export from here or another server."""
    account, path = accounts.current(), options.file
    project = projects.find(Path.cwd(), options.namespace or account.namespace)
    here = None if project.namespace == projects.PRIVATE else project.namespace
    client = account.client(here, timeout=UPLOAD_SECONDS)
    wanted = given(options, "namespace", "dry_run", "date_order")
    is_piped = str(path) == "-"
    source = nullcontext(sys.stdin.buffer) if is_piped else path.open("rb")
    with source as file, Progress(path.name) as progress:
        progress.update("sending")
        content = file if file.seekable() else file.read()
        job = client.import_file(content, filename="" if is_piped else path.name, **wanted)
        job = client.wait(job, on_progress=progress.of_job)
    return Outcome(job, [f"{job['namespace']}: {summary(job)}", *details(job)], code_of(job))


def export(options: Namespace) -> Outcome:
    """Take out a namespace, or all that you may read."""
    parts = accounts.current().client(timeout=120).export(**given(options, "namespace", "format"))
    path, size = options.output, 0
    if path is None:
        sys.stdout.buffer.writelines(parts)
        sys.stdout.buffer.flush()
        return Outcome(None, [])
    # An export that breaks off must not take the place of a whole one.
    is_plain = path.is_file() or (path.parent.is_dir() and not path.exists())
    target = home.replacing(path.resolve()) if is_plain else path.open("wb")
    with target as file, Progress(path.name) as progress:
        for part in parts:
            size += file.write(part)
            progress.update(count(size, "byte"))
    return Outcome({"file": str(path), "bytes": size}, [f"Wrote {count(size, 'byte')} to {path}."])


def summary(job: records.Job) -> str:
    report = job["imported"]
    if job["status"] == "awaiting_approval" or report is None:
        return f"job {job['id']} waits for an admin's approval."
    counts = {
        "new": report["created"],
        "changed": report["updated"],
        "retired": report["retired"],
        "already there": report["skipped"],
        "refused": report["refused"],
    }
    said = ", ".join(f"{number:,} {name}" for name, number in counts.items() if number)
    return f"{said or 'no memories'}{' (a dry run)' if report['dry_run'] else ''}."


def details(job: records.Job) -> list[str]:
    rows = job["imported"]["rows"] if job["imported"] else []
    refused = [
        f"  line {row['line']}: {row['reason']}" for row in rows if row["outcome"] == "refused"
    ]
    more = ["  --json lists more."] if len(refused) > LISTED_ROWS else []
    return [*(f"  {note}" for note in job["notes"]), *refused[:LISTED_ROWS], *more]


def code_of(job: records.Job) -> int:
    if job["imported"] and job["imported"]["refused"]:
        return console.FAILED
    return console.WAITING if job["status"] == "awaiting_approval" else console.DONE
