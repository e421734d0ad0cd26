import json
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from accounts import teams
from accounts.models import Team
from teamlore.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Make a team, and print its owner's API key."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--owner", required=True, metavar="EMAIL")
        parser.add_argument("--plan", help="free (the default), team or unlimited.")
        parser.add_argument("--json", action="store_true", dest="as_json")

    def handle(self, *, name: str, owner: str, plan: str | None, as_json: bool, **_: Any) -> None:
        new = teams.NewTeam.parse({"name": name, "owner": owner, "plan": plan})
        team, secret = teams.found_team(new)
        as_text = introduction(team, secret)
        self.stdout.write(
            json.dumps({"team": team.slug, "api_key": secret}) if as_json else as_text
        )


def introduction(team: Team, secret: str) -> str:
    return (
        f"\nMade the team {team.slug}. Its owner's API key is shown only this once:\n\n"
        f"  export TEAMLORE_KEY={secret}\n\n"
        "Connect your editors, with `lore` from the package in client/:\n\n"
        f"  lore login {settings.PUBLIC_URL} --key $TEAMLORE_KEY\n"
        "  lore connect\n\n"
        "Or give one agent only the tools:\n\n"
        f"  claude mcp add --transport http teamlore {settings.PUBLIC_URL}/mcp\\?output=text"
        f' --header "Authorization: Bearer {secret}"\n\n'
    )
