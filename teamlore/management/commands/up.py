import os
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from teamlore.environment import LOOPBACK, origin
from teamlore.local import stack
from teamlore.management.base import port_number
from teamlore.settings.service import env

MOST_BY_DEFAULT = 4


class Command(BaseCommand):
    help = "Run the whole service in the foreground, installing what it needs."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=port_number, default=8000)
        parser.add_argument("--host", default="127.0.0.1", help="The address to listen on.")
        parser.add_argument("--public-url", help="The URL at which other machines reach it.")

    def handle(self, *, host: str, port: int, public_url: str | None, **_: Any) -> None:
        address = stack.Address(host, port, _public_url(host, port, public_url))
        # A process's threads share one interpreter lock, and so one core.
        by_default = min(os.cpu_count() or 1, MOST_BY_DEFAULT)
        stack.run(settings.DATA_DIR, address, env.number("TEAMLORE_WEB_PROCESSES", by_default))


def _public_url(host: str, port: int, given: str | None) -> str:
    url = given or os.environ.get("TEAMLORE_PUBLIC_URL")
    if not url and host not in LOOPBACK:
        raise CommandError("With --host, give --public-url: the URL that other machines will use.")
    try:
        return origin(url or f"http://{f'[{host}]' if ':' in host else host}:{port}")
    except ValueError:
        raise CommandError(
            "--public-url must be like https://lore.example.com, with no path."
        ) from None
