"""Bring memory in from a file.

`formats` reads it as entries, `staging` turns those into checked and redacted rows, and a worker
runs `storing` on a batch of rows at a time. `preparing` does the first two, `apart` from the
request's thread if the file is large.
"""

from ingest.importing.submitting import ImportOptions, submit_import
from ingest.importing.undoing import ImportUndone, undo_import

__all__ = ["ImportOptions", "ImportUndone", "submit_import", "undo_import"]
