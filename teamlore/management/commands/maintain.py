from typing import Any

from django.core.management.base import CommandError, CommandParser

from accounts import teams
from accounts.models import Setback
from ingest.workers import maintenance
from memory.lifecycle import runs
from teamlore.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Run a team's scheduled tasks now, as a worker does every hour."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("team")

    def handle(self, *, team: str, **_: Any) -> None:
        operator = teams.principal_for_command(team)
        maintenance.maintain(operator.team_id)
        for run in runs.list_runs(operator).results:
            done = ", ".join(f"{name} {count}" for name, count in run.counts.items())
            self.stdout.write(f"{run.task}: {done or 'nothing to do'}")
        if Setback.objects.filter(
            team_id=operator.team_id, loop__startswith="maintenance."
        ).exists():
            raise CommandError(
                "A stage failed, or is resting after a failure; see `teamlore setbacks`."
            )
