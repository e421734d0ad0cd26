from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from teamlore.postgres import backups


class Command(BaseCommand):
    help = "Load a backup into an empty database: all of it, or nothing."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **_: Any) -> None:
        teams = backups.restore(file)
        self.stdout.write(
            f"Restored {teams:,} team{'s' * (teams != 1)}. "
            "Now run `teamlore up`, or `teamlore prepare` and then the processes."
        )
