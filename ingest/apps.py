from typing import Any

from django.apps import AppConfig

from memory.erasure.signals import erasing, erasing_subject


class IngestConfig(AppConfig):
    name = "ingest"

    def ready(self) -> None:
        erasing.connect(_cut_from_imports)
        erasing_subject.connect(_drop_from_imports)


def _cut_from_imports(**arguments: Any) -> None:
    # Importing every file format would double the start-up of commands that read none.
    from ingest.importing.erasure import cut_from_imports

    cut_from_imports(**arguments)


def _drop_from_imports(principal: Any, **_: Any) -> int:
    from ingest.importing.erasure import drop_subject

    return drop_subject(principal)
