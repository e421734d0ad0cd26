"""The `teamlore` command."""

import atexit
import gc
import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError

from accounts.base import deadlines
from accounts.base.errors import ServiceError
from teamlore.local.errors import StackError


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "teamlore.settings"
    # NumPy's matrices are small here, and its extra threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # At the default of 700, collections take a tenth of start-up and pause requests for longer.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)  # Taking every module apart would add a fifth to a short command.
    try:
        import teamlore.settings  # noqa: F401  Django would defer a bad setting's error.

        execute_from_command_line(["teamlore", *sys.argv[1:]])
    except (ImproperlyConfigured, ServiceError, StackError) as error:
        sys.exit(str(error))
    except OperationalError as error:
        if not deadlines.is_outage(error):
            sys.exit(str(deadlines.refusal_for(error)))
        if not os.environ.keys() & {"DATABASE_URL", "DATABASE_URL_FILE"}:
            sys.exit("No database answers; start one with `teamlore up`, or set DATABASE_URL.")
        sys.exit(f"Cannot use the database in DATABASE_URL: {str(error).splitlines()[0]}")
