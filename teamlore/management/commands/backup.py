from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from teamlore.postgres import backups


class Command(BaseCommand):
    help = "Write every team's data, as of one moment, to a new file. The service may be running."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="Or a folder, for a file named by the time.")

    def handle(self, *, file: Path, **_: Any) -> None:
        written = backups.back_up(file)
        self.stdout.write(f"Wrote {written} ({written.stat().st_size / 1e6:,.1f} MB).")
