from argparse import ArgumentTypeError
from functools import partial
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from accounts.base import deadlocks
from teamlore.ops import metrics, startup


class DatabaseCommand(BaseCommand):
    """Fails at once, and with the reason, when the database does not answer."""

    requires_system_checks: list[str] = []

    def execute(self, *args: object, **options: object) -> str | None:
        startup.check_connection()
        return deadlocks.retrying(partial(super().execute, *args, **options))


class ProcessCommand(BaseCommand):
    """Runs until it is stopped, and may serve metrics meanwhile."""

    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--metrics-port", type=port_number, help="Serve Prometheus metrics.")
        parser.add_argument("--metrics-host", default="127.0.0.1", help="Never a public address.")

    def execute(self, *args: object, **options: Any) -> str | None:
        startup.check_settings()
        if options["metrics_port"]:
            metrics.serve(options["metrics_host"], options["metrics_port"])
        return super().execute(*args, **options)


def port_number(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**16):
        raise ArgumentTypeError("must be from 1 to 65535")
    return int(text)
