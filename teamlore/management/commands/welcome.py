from contextlib import suppress
from typing import Any

from django.conf import settings

from accounts import sign_in_links, teams
from accounts.base.errors import NotFound
from accounts.models import Plan
from teamlore.management.base import DatabaseCommand
from teamlore.management.commands.createteam import introduction

FIRST_TEAM = teams.NewTeam(name="My team", owner="owner@example.com", plan=Plan.UNLIMITED)


class Command(DatabaseCommand):
    help = "Say where the service runs. On a new database, make the first team and show its key."

    def handle(self, **_: Any) -> None:
        if teams.any_exist():
            self.stdout.write("For another API key, see `teamlore createkey --help`.")
        else:
            self.stdout.write(introduction(*teams.found_team(FIRST_TEAM)))
        # That owner's address is made up, so without a link nobody could sign in as them.
        with suppress(NotFound):
            link = sign_in_links.link_for(FIRST_TEAM.owner)
            self.stdout.write(f"Open the dashboard with this one-time link:\n\n  {link}\n\n")
        self.stdout.write(f"Teamlore is running at {settings.PUBLIC_URL} (Ctrl-C stops it).")
