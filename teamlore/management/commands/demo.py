from typing import Any

from accounts import sign_in_links
from teamlore import demo
from teamlore.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Fill a new team with invented memories, and print a link that signs you in to it."

    def handle(self, **_: Any) -> None:
        owner = demo.fill()
        link = sign_in_links.link_for(owner.user.email)
        self.stdout.write(f"Made the team {owner.team.slug}. This link works once:\n\n  {link}\n")
