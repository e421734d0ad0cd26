from typing import Any

from django.core.management.base import CommandParser

from accounts import keys, teams
from teamlore.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "List a team's API keys: id, first characters, scope, state, holder and name."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("team")

    def handle(self, *, team: str, **_: Any) -> None:
        for key in keys.list_keys(teams.principal_for_command(team)).results:
            holder = key.user or "service"
            self.stdout.write(
                f"{key.id}  {key.prefix}  {key.scope}  {key.state}  {holder}  {key.name}"
            )
