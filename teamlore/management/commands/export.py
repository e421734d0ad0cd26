import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from accounts import teams
from ingest.exporting import ExportRequest, export
from teamlore.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Write a team's memory, or one namespace of it, to a file or to standard output."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("team")
        parser.add_argument("--output", "-o", type=Path, metavar="FILE")
        parser.add_argument("--user", metavar="EMAIL", help="Act as this member, with their @me.")
        parser.add_argument("--namespace", help="By default, all.")
        parser.add_argument("--subject", help="Only this end user's data.")
        parser.add_argument("--subjects", action="store_true", help="Every end user's data too.")
        parser.add_argument("--format", choices=["jsonl", "markdown", "csv"], default="jsonl")

    def handle(self, *, team: str, user: str | None, output: Path | None, **options: Any) -> None:
        wanted = ExportRequest.parse(
            {name: options.get(name) for name in ExportRequest.model_fields}
        )
        exported = export(teams.principal_for_command(team, user), wanted)
        # A bar would run through the text if both went to one terminal.
        hidden = True if output is None and sys.stdout.isatty() else None
        try:
            with (
                _opened(output) as file,
                tqdm(total=exported.total, unit=" records", disable=hidden) as bar,
            ):
                for part in exported.parts:
                    file.write(part)
                    bar.update(exported.done - bar.n)
        except OSError as error:
            raise CommandError(
                f"Cannot write {output or 'the export'}: {error.strerror}."
            ) from None


@contextmanager
def _opened(path: Path | None) -> Iterator[IO[bytes]]:
    """An earlier file of this name stays until the new one is whole."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    partial = path if path.exists() and not path.is_file() else path.with_name(f"{path.name}.part")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        if partial != path:
            partial.unlink(missing_ok=True)
