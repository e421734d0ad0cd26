from argparse import ArgumentTypeError
from typing import Any

from django.core.management.base import CommandError, CommandParser

from accounts.base import sql
from memory.lifecycle import vector_index
from memory.search import vectors
from teamlore.management.base import DatabaseCommand

_IS_VALID = "SELECT FROM pg_index WHERE indexrelid = to_regclass(%s) AND indisvalid"


class Command(DatabaseCommand):
    help = "Check the vector index against an exact scan. It can also rebuild it, online."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--samples", type=_count, default=20, help="Searches for each team.")
        parser.add_argument("--rebuild", action="store_true", help="Rebuild it, and then check.")

    def handle(self, *, samples: int, rebuild: bool, **_: Any) -> None:
        if warning := vector_index.warning():
            self.stderr.write(warning)
        if rebuild:
            self._rebuild()
        if not sql.fetch(_IS_VALID, [vectors.index_name()]):
            raise CommandError("This model has no index yet; `teamlore prepare` builds it.")
        checks = vector_index.check(samples)
        for one in checks:
            result = one.error or f"finds {one.found:.1%} of the nearest {vector_index.NEAREST}"
            self.stdout.write(f"{one.team}  {one.vectors:,} vectors  {result}")
        if not all(one.is_sound for one in checks):
            advice = "even when new" if rebuild else "now; run `teamlore checkindex --rebuild`"
            raise CommandError(f"The index finds too little {advice}.")
        self.stdout.write("The index is sound." if checks else "No team is large enough to use it.")

    def _rebuild(self) -> None:
        if vector_index.is_being_built():
            raise CommandError("The index is being built already; check it afterwards.")
        self.stdout.write("Rebuilding. Searches and writes go on meanwhile.")
        vector_index.rebuild()


def _count(text: str) -> int:
    if not (text.isdecimal() and int(text)):
        raise ArgumentTypeError("must be a whole number above 0")
    return int(text)
