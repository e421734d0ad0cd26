from typing import Any

from django.core.management.base import CommandParser

from accounts import members, teams
from accounts.principal import Role
from teamlore.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Add a person to a team."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("team")
        parser.add_argument("email")
        parser.add_argument("--role", choices=Role.values, help="By default, member.")

    def handle(self, *, team: str, email: str, role: str | None, **_: Any) -> None:
        new = members.NewMember.parse({"email": email, "role": role})
        membership = members.add_member(teams.principal_for_command(team), new)
        self.stdout.write(f"Added {new.email} as {membership.role}.")
