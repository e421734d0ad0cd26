"""The traces of a purged memory in those that stay."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from memory import access
from memory.erasure.traces import Traces, strings_in
from memory.models import Engram, Flag, Version
from memory.search import index

LABELS = ("heading", "entity", "source", "tags", "metadata")
FIELDS = ("text", "cues", *LABELS)


def holders(engrams: QuerySet[Engram], traces: Traces) -> dict[str, list[UUID]]:
    """For each trace, the memories that have it in any field, version or proposed change."""
    found = defaultdict(list)
    for memory_id, *values in _suspects(engrams, traces):
        for string in traces.found_in("\n".join(strings_in(values))):
            found[string].append(memory_id)
    return dict(found)


def cut_from_labels(engrams: QuerySet[Engram], traces: Traces, fields: Sequence[str]) -> None:
    """For fields that were copied in from the text around a memory, and from its versions too."""
    rows = engrams.filter(_maybe_in(traces, fields)).values_list("id", *fields)
    ids = [row[0] for row in rows.iterator() if any(map(traces.in_text, strings_in(row)))]
    for engram in access.locked(Engram.objects.filter(id__in=ids)):
        for field in fields:
            setattr(engram, field, traces.cut_from_json(getattr(engram, field)))
        engram.save(update_fields=fields)
        index.replace(engram)
    cut_from_versions(engrams, traces, fields)


def cut_from_versions(engrams: QuerySet[Engram], traces: Traces, fields: Sequence[str]) -> None:
    suspect = Version.objects.filter(traces.maybe_in("content", is_json=True), engram__in=engrams)
    for version in suspect.iterator():
        rest = version.content | {one: traces.cut_from_json(version.content[one]) for one in fields}
        if rest != version.content:
            Version.objects.filter(id=version.id).update(content=rest)


def _maybe_in(traces: Traces, fields: Sequence[str]) -> Q:
    return reduce(or_, (traces.maybe_in(one, is_json=one == "metadata") for one in fields))


def _suspects(engrams: QuerySet[Engram], traces: Traces) -> Iterator[tuple[Any, ...]]:
    anywhere = _maybe_in(traces, FIELDS)
    yield from engrams.filter(anywhere).order_by("id").values_list("uuid", *FIELDS).iterator()
    versions = Version.objects.filter(traces.maybe_in("content", is_json=True), engram__in=engrams)
    yield from versions.values_list("engram__uuid", "content").iterator()
    flags = Flag.objects.filter(traces.maybe_in("details", is_json=True), engram__in=engrams)
    yield from flags.values_list("engram__uuid", "details__content").iterator()
