"""How a format describes itself to the export."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from ingest.interchange.reach import Reach


@dataclass(frozen=True)
class Section:
    rows: Callable[[Reach], QuerySet[Any]]
    write: Callable[[Reach, list[Any]], str]
    page: int = 500
    order: Sequence[Any] = ("id",)


@dataclass(frozen=True)
class Layout:
    media_type: str
    extension: str
    opening: str
    sections: list[Section]
    closing: str = ""
