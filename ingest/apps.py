from typing import Any

from django.apps import AppConfig

from memory.erasure.signals import erasing


class IngestConfig(AppConfig):
    name = "ingest"

    def ready(self) -> None:
        erasing.connect(_cut_from_imports)


def _cut_from_imports(**arguments: Any) -> None:
    # Importing every file format would double the start-up of commands that read none.
    from ingest.importing.erasure import cut_from_imports

    cut_from_imports(**arguments)
