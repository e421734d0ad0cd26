from typing import Any

from django.core.management.base import CommandParser

from accounts import setbacks
from accounts.models import Setback
from teamlore.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "List the background work that keeps failing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--retry", action="store_true", help="Have it all tried again.")

    def handle(self, *, retry: bool, **_: Any) -> None:
        if retry:
            setbacks.retry_all()
        failing = Setback.objects.select_related("team").order_by("loop", "team_id", "item")
        for one in failing:
            self.stdout.write(
                f"{one.loop}  team {one.team or '-'}  item {one.item or '-'}  tries {one.tries}  "
                f"next {one.retry_at:%Y-%m-%d %H:%M} UTC  {one.cause}"
            )
        if not failing:
            self.stdout.write("Nothing is failing.")
