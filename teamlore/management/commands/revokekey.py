from typing import Any
from uuid import UUID

from django.core.management.base import CommandParser

from accounts import keys, teams
from teamlore.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "End an API key at once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("team")
        parser.add_argument("id", type=UUID, help="As `teamlore listkeys` shows it.")

    def handle(self, *, team: str, id: UUID, **_: Any) -> None:
        key = keys.revoke_key(teams.principal_for_command(team), id)
        self.stdout.write(f"Revoked {key.prefix}.")
