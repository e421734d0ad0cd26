"""Accept a file for import."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from typing import Any

from pydantic import Field

from accounts import audit
from accounts.base.inputs import Input
from accounts.namespace_names import EVERY, NamespaceName
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from ingest.importing import formats, limits
from ingest.importing.dates import DateOrder, Dates
from ingest.importing.staging import Staging, spooled, surveyed
from ingest.jobs import control, reports
from ingest.models import Import, ImportRow, Job, Outcome
from memory.access import namespaces, quota
from memory.models import Document
from memory.text import fields
from memory.text.redaction import scrub

ROWS_AN_INSERT = 500


class ImportOptions(Input):
    namespace: NamespaceName | None = Field(
        None, description="Where it all goes. By default, where the file says, or else default."
    )
    filename: fields.Source = Field("", description="Kept as the memories' source.")
    dry_run: bool = Field(False, description="Only report what would happen.")
    date_order: DateOrder | None = Field(None, description="For dates such as 03/04/2026.")


def submit_import(
    principal: Principal, options: ImportOptions, file: formats.Readable
) -> reports.JobReport:
    """Reads the whole file, and leaves its rows to a worker. A file that is no use is refused."""
    principal.require(Scope.WRITE, "import a file")
    options, _ = scrub(options)
    destination = namespaces.destination(principal, options.namespace)
    with enter_team(principal.team_id):  # So that a refusal does not wait for the file to be read.
        namespaces.readable(principal, [destination], field="namespace")
        quota.require_room(principal.team_id, 0 if options.dry_run else 1)
    reading = formats.Reading(
        options.filename, has_private=principal.user_id is not None and not options.namespace
    )
    staging = Staging(Dates(options.date_order), options.namespace, destination)
    with ExitStack() as cleanup:
        entries = spooled(surveyed(formats.read(file, reading), staging.dates), cleanup)
        if not reading.format:
            raise limits.unreadable("There is nothing in it to import.")
        rows = spooled(staging.rows(entries), cleanup)
        with enter_team(principal.team_id):
            job = _create_job(principal, options, staging, reading)
            _insert(job.imported, staging, rows)
            control.start(job)
            audit.record(principal, "import.submitted", job.document.uuid)
            return reports.report(principal, job)


def _create_job(
    principal: Principal, options: ImportOptions, staging: Staging, reading: formats.Reading
) -> Job:
    document = Document.objects.create(
        **principal.attribution,
        namespace_id=_home(principal, options).id,
        actor=principal.actor,
        ontology=principal.signature,
        filename=options.filename,
        length=0,
        words=staging.words,
        approved=False,  # Its rows may go to several namespaces, so the job is not for all to see.
    )
    is_admin, limit = Scope.ADMIN in principal.scopes, document.namespace.approve_above_words
    secrets = ", ".join(f"{count} {kind}" for kind, count in sorted(staging.redacted.items()))
    job = Job.objects.create(
        team_id=principal.team_id,
        document=document,
        steps=max(staging.steps, 1),
        needs_approval=not (is_admin or options.dry_run) and 0 < limit < staging.words,
        notes=[*reading.notes, *([f"Secrets were redacted: {secrets}."] if secrets else [])],
    )
    allowed = principal.allowed_namespaces
    job.imported = Import.objects.create(
        team_id=principal.team_id,
        job=job,
        format=reading.format,
        namespace=staging.default_namespace,
        dry_run=options.dry_run,
        as_admin=is_admin,
        allowed_namespaces=None if allowed is None else sorted(allowed),
    )
    return job


def _home(principal: Principal, options: ImportOptions) -> namespaces.Space:
    """A job belongs to a namespace. A dry run makes none if it can lodge in another."""
    if options.dry_run:
        namespaces.hold_still(principal.team_id)
        for name in (namespaces.destination(principal, options.namespace), EVERY):
            if spaces := namespaces.readable(principal, [name]):
                return spaces[0]
    return namespaces.writable(principal, options.namespace)


def _insert(imported: Import, staging: Staging, staged: Iterator[dict[str, Any]]) -> None:
    rows = (ImportRow(team_id=imported.team_id, owner=imported, **one) for one in staged)
    while batch := list(islice(rows, ROWS_AN_INSERT)):
        for row in batch:
            if row.step is not None:
                row.step += staging.first_step(row.type)
        imported.count(row for row in batch if row.outcome == Outcome.REFUSED)
        ImportRow.objects.bulk_create(batch)
    imported.save(update_fields=["counts"])
