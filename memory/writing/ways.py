"""The ways in which memories reach the write path."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID


@dataclass(frozen=True)
class Said:
    """A caller means to save them."""

    change_id: UUID | None = None


@dataclass(frozen=True)
class Found:
    """A worker found them, in this document if any."""

    document_id: int | None = None
    change_id: UUID | None = None
    """A change that they are part of, and are undone with."""


@dataclass(frozen=True)
class Told(Found):
    """A person has just said them of themselves, so even what was removed returns."""


@dataclass(frozen=True)
class Imported:
    """A file brings them, a batch at a time. Each row has been given its namespace and status."""

    change_id: UUID | None = None
    dry_run: bool = False
    is_mirror: bool = False
    """The file keeps its own copy of each rule, whatever else says the same."""
    flags_neighbours: bool = True
    stored_earlier: str = "false"
    """SQL that holds for a memory `e` from an earlier batch, which no later one repeats."""
    parameters: Mapping[str, Any] = field(default_factory=dict)


Way = Said | Found | Imported
SAID = Said()
