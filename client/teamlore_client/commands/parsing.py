from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path
from typing import Callable, get_args

from teamlore_client import __version__, preferences, records
from teamlore_client.commands import connect, console, doctor, login, memories, sync, transfer
from teamlore_client.commands.console import Outcome
from teamlore_client.editors import EDITORS
from teamlore_client.errors import LoreError

_ABOUT = "Your team's memory, on this laptop. Start with `lore login URL`, then `lore connect`."
_CODES = "It exits with 0 when done, 1 if anything failed, 2 on misuse, and 3 if a write waits."
_HERE = "By default, this repository's."


def main(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    try:
        outcome = options.run(options)
        console.show(outcome, options.json)
        return outcome.code
    except KeyboardInterrupt:
        return console.INTERRUPTED
    except BrokenPipeError:  # As after `| head`. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (LoreError, OSError) as error:
        said = str(error)
        if isinstance(error, OSError) and error.filename:
            said = f"{error.filename}: {error.strerror}."
        console.say(f"lore: {said}")
        console.show(Outcome({"error": said}, []), options.json)
    return console.FAILED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("lore", description=_ABOUT, epilog=_CODES)
    parser.add_argument("--version", action="version", version=__version__)
    parser.add_argument("--json", action="store_true", help="Print the result as JSON.")
    commands = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")

    def command(name: str, run: Callable[[argparse.Namespace], Outcome]) -> Callable[..., object]:
        one = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
        one.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="As JSON.")
        one.set_defaults(run=run)
        return one.add_argument

    add = command("login", login.login)
    add("url", nargs="?", help="By default TEAMLORE_URL, or the one used last.")
    add("--key", nargs="?", const="-", help="Use an API key. Without a value, it is asked for.")
    add("--no-browser", action="store_true", help="Only print the address to open.")
    command("logout", login.logout)

    add = command("connect", connect.connect)
    add("editors", nargs="*", type=_editor, metavar="EDITOR", help=f"Of {', '.join(EDITORS)}.")
    add("--yes", "-y", action="store_true", help="Do not ask first.")
    add("--dry-run", action="store_true", help="Only show what would change.")
    add("--undo", action="store_true", help="Take Teamlore out of the editors again.")
    for name, choices in preferences.CHOICES.items():
        add(f"--{name}", choices=choices, help=f"At first, {choices[0]}.")

    add = command("sync", sync.sync)
    add("--namespace", help=_HERE)
    add("--dry-run", action="store_true", help="Only show what would change.")

    add = command("recall", memories.recall)
    add("query", nargs="+")
    add("--namespace", help="By default this repository's, with default and @me. * is all.")
    add("--limit", type=int, default=10)
    add("--path", action="append", dest="paths", help="Leave out the rules for other files.")
    add("--min-score", type=float, help="0 gives the best there is.")

    add = command("remember", memories.remember)
    add("text", nargs="+", help="One statement that stands alone, or - to read it.")
    add("--namespace", help=_HERE)
    add("--kind", choices=get_args(records.Kind))
    add("--entity", help="What it is about.")
    add("--tag", action="append", dest="tags")
    add("--cue", action="append", dest="cues", help="A question for which it should come up.")
    add("--path", action="append", dest="paths", help="A folder or glob that it is limited to.")

    add = command("import", transfer.import_file)
    add("file", type=Path, help="Or - to read it.")
    add("--namespace", help="By default where the file says, or else this repository's.")
    add("--dry-run", action="store_true", help="Only report what would happen.")
    add("--date-order", choices=("day_first", "month_first"), help="For dates such as 03/04/2026.")

    add = command("export", transfer.export)
    add("--output", "-o", type=Path, help="By default, standard output.")
    add("--namespace", help="By default, all that you may read.")
    add("--format", choices=("jsonl", "markdown", "csv"), default="jsonl")

    command("doctor", doctor.doctor)
    add = command("mcp", connect.serve)
    add("directory", nargs="?", type=Path, default=Path(), help="The project's folder.")
    return parser


def _editor(name: str) -> str:
    if name not in EDITORS:
        raise argparse.ArgumentTypeError(f"choose from {', '.join(EDITORS)}")
    return name
