from django.apps import AppConfig


class IngestConfig(AppConfig):
    name = "ingest"

    def ready(self) -> None:
        from ingest.importing.erasure import cut_from_imports
        from memory.erasure.purging import erasing

        erasing.connect(cut_from_imports)
