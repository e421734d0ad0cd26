"""The traces of a purged memory in those that stay."""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from memory import access
from memory.erasure.traces import Traces, strings_in
from memory.models import Engram, Flag, Origin, Version
from memory.search import index

FIELDS = ("text", "heading", "entity", "source", "tags", "cues", "metadata")


def holders(engrams: QuerySet[Engram], traces: Traces) -> dict[str, list[UUID]]:
    """For each trace, the memories that have it in any field, version or proposed change."""
    found = defaultdict(list)
    for memory_id, *values in _suspects(engrams, traces):
        for string in traces.found_in("\n".join(strings_in(values))):
            found[string].append(memory_id)
    return dict(found)


def cut_from_headings(engrams: QuerySet[Engram], traces: Traces) -> None:
    """An import copies a lead-in into the heading of every rule under it."""
    imported = engrams.filter(origin=Origin.IMPORTED)
    rows = imported.filter(traces.maybe_in("heading")).values_list("id", "heading")
    ids = [one for one, heading in rows if traces.in_text(heading)]
    for engram in access.locked(Engram.objects.filter(id__in=ids)):
        engram.heading = traces.cut_from(engram.heading)
        engram.save(update_fields=["heading"])
        index.replace(engram)
    cut_from_versions(imported, traces, "heading")


def cut_from_versions(engrams: QuerySet[Engram], traces: Traces, field: str) -> None:
    for version in Version.objects.filter(traces.maybe_in(f"content__{field}"), engram__in=engrams):
        if (rest := traces.cut_from(version.content[field])) != version.content[field]:
            version.content[field] = rest
            version.save(update_fields=["content"])


def _suspects(engrams: QuerySet[Engram], traces: Traces) -> Iterator[tuple[Any, ...]]:
    anywhere = reduce(or_, (traces.maybe_in(one, is_json=one == "metadata") for one in FIELDS))
    yield from engrams.filter(anywhere).order_by("id").values_list("uuid", *FIELDS).iterator()
    versions = Version.objects.filter(traces.maybe_in("content", is_json=True), engram__in=engrams)
    yield from versions.values_list("engram__uuid", "content").iterator()
    flags = Flag.objects.filter(traces.maybe_in("details", is_json=True), engram__in=engrams)
    yield from flags.values_list("engram__uuid", "details__content").iterator()
