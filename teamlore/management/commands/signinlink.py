from typing import Any

from django.core.management.base import CommandParser

from accounts import sign_in_links
from teamlore.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Print a link that signs this person in to the dashboard, once and within a day."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")

    def handle(self, *, email: str, **_: Any) -> None:
        self.stdout.write(sign_in_links.link_for(email))
