"""Take memory out, as a stream."""

from ingest.exporting.service import Export, ExportRequest, export

__all__ = ["Export", "ExportRequest", "export"]
