from __future__ import annotations

import os
from argparse import Namespace
from pathlib import Path
from typing import Any

from teamlore_client import accounts, instructions, projects
from teamlore_client.api import Client
from teamlore_client.commands import console, transfer
from teamlore_client.commands.console import Outcome, Progress, count
from teamlore_client.errors import Invalid, JobFailed, LoreError


def sync(options: Namespace) -> Outcome:
    """Mirror this repository's instruction files and decision records, and report its files."""
    account = accounts.current()
    namespace, root, _ = projects.find(Path.cwd(), options.namespace or account.namespace)
    if root is None:
        raise LoreError("Run this in a git repository. For one file, use `lore import`.")
    client = account.client(namespace, timeout=120)
    files = _to_send(root, [one["filename"] for one in client.mirrors(namespace)])
    reports = [_mirror(client, name, path, options.dry_run) for name, path in files.items()]
    lines = [line for report in reports for line in report.lines]
    lines = lines or ["No instruction file or decision record was found."]
    tree = None
    if not options.dry_run and projects.git(root, "rev-parse", "--verify", "--quiet", "HEAD"):
        listing = projects.git(root, "ls-tree", "-r", "HEAD")
        tree = client.report_tree(namespace, listing) if listing else None
    if tree:
        stale = count(len(tree["stale"]), "memory names", "memories name")
        lines.append(f"Reported {count(tree['files'], 'file')}; {stale} one that has changed.")
    codes = {report.code for report in reports}
    code = console.FAILED if console.FAILED in codes else max(codes, default=console.DONE)
    data = {"namespace": namespace, "files": [report.data for report in reports], "tree": tree}
    return Outcome(data, [namespace, *(f"  {line}" for line in lines)], code)


def _to_send(root: Path, mirrored: list[str]) -> dict[str, Path | None]:
    """None for a file that is gone. Those come first, so that a moved rule is no duplicate."""
    listed = projects.git(root, "ls-files", "-zt", "--cached", "--others", "--exclude-standard")
    states = {one[2:]: one[0] for one in os.fsdecode(listed).split("\0") if one}
    wanted = sorted(name for name in states if instructions.is_mirrored(name) or name in mirrored)
    present: dict[str, Path | None] = {}
    for name in wanted:
        # A link stands for the file that it leads to, and only within the repository.
        if (real := instructions.relative(root / name, root)) in states:
            present[str(real)] = root / name
    gone = (
        name
        for name in mirrored
        # A sparse checkout lacks files that still stand, and others may mirror files of their own.
        if name not in present and states.get(name) != "S" and instructions.is_mirrored(name)
    )
    return {**dict.fromkeys(gone), **present}


def _mirror(client: Client, name: str, path: Path | None, dry_run: bool) -> Outcome:
    data: dict[str, Any] = {"file": name, "gone": path is None}
    try:
        with Progress(name) as progress:
            content = path.read_bytes() if path else b""
            job = client.import_file(content, filename=name, sync=True, dry_run=dry_run)
            job = client.wait(job, on_progress=progress.of_job)
    except (Invalid, JobFailed, OSError, UnicodeError) as error:
        return Outcome({**data, "error": str(error)}, [f"{name}: {error}"], console.FAILED)
    data.update(job=job["id"], status=job["status"], imported=job["imported"])
    lines = [f"{name}{'' if path else ' (gone)'}: {transfer.summary(job)}", *transfer.details(job)]
    return Outcome(data, lines, transfer.code_of(job))
