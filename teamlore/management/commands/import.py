import sys
import time
from pathlib import Path
from typing import IO, Any, get_args
from uuid import UUID

from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from accounts import teams
from accounts.base.inputs import printable
from accounts.principal import Principal
from ingest.importing import ImportOptions, submit_import, undo_import
from ingest.importing.dates import DateOrder
from ingest.importing.formats.markdown.scoping import folder_of
from ingest.jobs import reports
from ingest.models import JobStatus, Outcome
from teamlore.management.base import DatabaseCommand

POLL_SECONDS = 0.3


class Command(DatabaseCommand):
    help = "Bring in memory from a file, and wait for a worker to store it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("team")
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("file", nargs="?", help="A path, or - for standard input.")
        what.add_argument("--undo", type=UUID, metavar="JOB", help="Undo an earlier import.")
        parser.add_argument("--user", metavar="EMAIL", help="Act as this member.")
        parser.add_argument("--namespace", help="By default, where the file says, or default.")
        parser.add_argument("--subject", help="The end user that it is all for.")
        parser.add_argument("--subjects", action="store_true", help="Make Mem0's users subjects.")
        parser.add_argument("--sync", action="store_true", help="Mirror the file.")
        parser.add_argument("--filename", help="By default, its path in its git repository.")
        parser.add_argument("--dry-run", action="store_true", help="Only show what would happen.")
        parser.add_argument("--date-order", choices=get_args(DateOrder), help="For 03/04/2026.")
        parser.add_argument("--json", action="store_true", help="Print the job as JSON.")

    def handle(self, *, team: str, user: str | None, undo: UUID | None, **options: Any) -> None:
        principal = teams.principal_for_command(team, user)
        if undo:
            undone = undo_import(principal, undo)
            summary = f"Memories forgotten: {undone.forgotten:,}. Kept: {undone.kept:,}."
            summary += f" Reverted: {undone.reverted:,}." if undone.reverted else ""
            self.stdout.write(undone.model_dump_json() if options["json"] else summary)
            return
        job = _wait(principal, _submit(principal, options["file"], options))
        self.stdout.write(job.model_dump_json() if options["json"] else _describe(job))
        if job.status in (JobStatus.FAILED, JobStatus.CANCELLED):
            raise CommandError(job.error or "The import was cancelled.")


def _submit(principal: Principal, name: str, options: dict[str, Any]) -> reports.JobReport:
    given = options | {"filename": options["filename"] or _filename(name, options["sync"])}
    wanted = ImportOptions.parse({field: given[field] for field in ImportOptions.model_fields})
    try:
        file: IO[bytes] = sys.stdin.buffer if name == "-" else Path(name).open("rb")  # noqa: SIM115
    except OSError as error:
        raise CommandError(f"Cannot read {name}: {error.strerror}.") from None
    with file:
        return submit_import(principal, wanted, file)


def _filename(name: str, sync: bool) -> str:
    """With its folders only where they matter: to tell mirrors apart, or to give `paths`."""
    if name == "-":
        return ""
    path = Path(name).parent.resolve() / Path(name).name
    root = next((folder for folder in path.parents if (folder / ".git").exists()), path.parent)
    within = path.relative_to(root).as_posix()
    return within if sync or folder_of(within) else path.name


def _wait(principal: Principal, job: reports.JobReport) -> reports.JobReport:
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(total=1, bar_format=layout, disable=None) as bar:
        try:
            progress: reports.JobSummary = job
            while progress.status in (JobStatus.QUEUED, JobStatus.RUNNING):
                time.sleep(POLL_SECONDS)
                progress = reports.get_summary(principal, job.id)
                bar.n = progress.progress
                bar.set_description_str(progress.status.label)
        except KeyboardInterrupt:
            raise CommandError(f"The import goes on; to stop it, use --undo {job.id}") from None
    return reports.get_job(principal, job.id)


def _describe(job: reports.JobReport) -> str:
    assert job.imported is not None
    result = job.imported
    lines = [
        f"Line {row.line}: {row.outcome}. {row.reason or printable(row.text or '', 100)}"
        for row in result.rows
        if result.dry_run
        or row.outcome == Outcome.REFUSED
        or (row.reason and row.outcome == Outcome.CREATED)
    ]
    counts = f"{result.created:,} created, {result.skipped:,} skipped, {result.refused:,} refused"
    counts += f", {result.updated:,} updated, {result.retired:,} retired" if result.sync else ""
    others = ", ".join(f"{name}s {count:,}" for name, count in result.also_created.items())
    lines += [
        *job.notes,
        f"Read as {result.format}: {counts}." + (f" Also {others}." if others else ""),
    ]
    if result.dry_run:
        return "\n".join([*lines, "This was a dry run, and nothing was stored."])
    if job.status == JobStatus.AWAITING_APPROVAL:
        return "\n".join([*lines, f"Job {job.id} waits for an admin's approval."])
    return "\n".join([*lines, f"To undo it, use --undo {job.id}"])
