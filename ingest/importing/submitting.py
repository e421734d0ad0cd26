"""Accept a file for import."""

import tempfile
from typing import IO, Self

from psycopg.types.json import Jsonb
from pydantic import Field, model_validator

from accounts import audit
from accounts.base import sql
from accounts.base.errors import Invalid
from accounts.base.inputs import Input
from accounts.namespace_names import EVERY, NamespaceName
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from ingest.importing import formats
from ingest.importing.apart import prepare_somewhere
from ingest.importing.dates import DateOrder, Dates
from ingest.importing.preparing import Prepared
from ingest.importing.staging import Staging
from ingest.jobs import control, reports
from ingest.models import Import, Job, Outcome
from memory.access import namespaces, quota
from memory.models import Document
from memory.text import fields, globs
from memory.text.redaction import scrub
from memory.text.subjects import OptionalSubject

_INSERT = """
    INSERT INTO ingest_importrow (
        team_id, owner_id, step, line, item, type, namespace, data, fingerprint, identity, ref,
        outcome, reason
    )
    SELECT %(team)s, %(owner)s, step + (%(first_steps)s ->> type)::int, line, item, type,
        namespace, data, fingerprint, identity, ref,
        coalesce(outcome, 'waiting'), coalesce(reason, '')
    FROM json_populate_recordset(NULL::ingest_importrow, %(rows)s::json)
"""


class ImportOptions(Input):
    subject: OptionalSubject = None
    namespace: NamespaceName | None = Field(
        None, description="Where it all goes. By default, where the file says, or else default."
    )
    filename: fields.Source = Field("", description="Kept as the memories' source.")
    subjects: bool = Field(False, description="For Mem0's data: each user becomes a subject.")
    sync: bool = Field(False, description="Mirror the file, whose path is in filename.")
    dry_run: bool = Field(False, description="Only report what would happen.")
    date_order: DateOrder | None = Field(None, description="For dates such as 03/04/2026.")

    @model_validator(mode="after")
    def _check_sync(self) -> Self:
        if self.sync and not self.filename:
            raise Invalid("Give the file's path in its repository, to sync it.", field="filename")
        if self.sync and self.subjects:
            raise Invalid("A mirror is of one namespace; leave this out.", field="subjects")
        return self


def submit_import(
    principal: Principal, options: ImportOptions, file: formats.Readable
) -> reports.JobReport:
    """Reads the whole file, and leaves its rows to a worker. A file that is no use is refused."""
    principal.require(Scope.WRITE, "import a file")
    options, _ = scrub(options)
    principal = principal.about(options.subject).alone()
    destination = namespaces.destination(principal, options.namespace)
    if options.sync:
        place = {"namespace": destination, "filename": globs.tidy(options.filename)}
        options = options.model_copy(update=place)
    with enter_team(principal.team_id):  # So that a refusal does not wait for the file to be read.
        namespaces.readable(principal, [destination], field="namespace")
        quota.require_room(principal.team_id, 0 if options.dry_run or options.sync else 1)
    reading = formats.Reading(
        options.filename,
        has_private=principal.user_id is not None and not (options.namespace or principal.subject),
        users_are_subjects=options.subjects,
    )
    staging = Staging(Dates(options.date_order), options.namespace, destination, options.sync)
    with tempfile.TemporaryFile() as batches:
        prepared = prepare_somewhere(principal.team_id, file, reading, staging, batches)
        with enter_team(principal.team_id):
            job = _create_job(principal, options, prepared, destination)
            _insert(job.imported, prepared, batches)
            control.start(job)
            audit.record(principal, "import.submitted", job.document.uuid)
            return reports.report(principal, job)


def _create_job(
    principal: Principal, options: ImportOptions, prepared: Prepared, destination: str
) -> Job:
    document = Document.objects.create(
        **principal.attribution,
        namespace_id=_home(principal, options).id,
        actor=principal.actor,
        ontology=principal.signature,
        filename=options.filename,
        length=0,
        words=prepared.words,
        approved=False,  # Its rows may go to several namespaces, so the job is not for all to see.
    )
    is_admin, limit = Scope.ADMIN in principal.scopes, document.namespace.approve_above_words
    job = Job.objects.create(
        team_id=principal.team_id,
        document=document,
        steps=max(prepared.steps, 1),
        needs_approval=not (is_admin or options.dry_run) and 0 < limit < prepared.words,
        notes=prepared.notes,
    )
    allowed = principal.allowed_namespaces
    job.imported = Import.objects.create(
        team_id=principal.team_id,
        job=job,
        format=prepared.format,
        namespace=destination,
        counts={Outcome.REFUSED.value: prepared.refused} if prepared.refused else {},
        dry_run=options.dry_run,
        sync=options.sync,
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


def _insert(imported: Import, prepared: Prepared, batches: IO[bytes]) -> None:
    """Postgres reads the batches, so that this thread does no work for each row."""
    batches.seek(0)
    shared = {"team": imported.team_id, "owner": imported.pk}
    shared |= {"first_steps": Jsonb(prepared.first_steps)}
    for batch in batches:
        sql.execute(_INSERT, shared | {"rows": batch.decode()})
