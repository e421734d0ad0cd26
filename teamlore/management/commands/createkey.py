from typing import Any

from django.core.management.base import CommandParser

from accounts import keys, teams
from accounts.principal import Scope
from memory.organising import limits
from teamlore.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Make an API key and print it. It is shown only this once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("team")
        holder = parser.add_mutually_exclusive_group(required=True)
        holder.add_argument("--user", metavar="EMAIL", help="A personal key for this member.")
        holder.add_argument("--service", action="store_true", help="A key of the team's own.")
        parser.add_argument("--name", default="agent", help="The client name on what it writes.")
        parser.add_argument("--scope", choices=Scope.values, help="By default, write.")
        parser.add_argument("--namespace", action="append", dest="namespaces", help="Repeatable.")
        parser.add_argument("--subject", help="Bind it to one end user.")
        parser.add_argument("--expires", dest="expires_at", metavar="DATE")

    def handle(self, *, team: str, user: str | None, **options: Any) -> None:
        new = keys.NewKey.parse({name: options[name] for name in keys.NewKey.model_fields})
        self.stdout.write(limits.create_key(teams.principal_for_command(team, user), new).secret)
