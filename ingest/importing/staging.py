"""Turn a file's entries into rows that are checked and redacted, with no transaction open."""

import pickle
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar

from pydantic_core import to_json

from accounts.base.errors import Invalid
from accounts.base.inputs import Input
from accounts.namespace_names import is_private
from accounts.plans.quotas import count_words
from ingest.importing import limits
from ingest.importing.dates import Dates
from ingest.importing.formats import Entry
from ingest.interchange import records
from ingest.models import Outcome
from memory.kinds import Kind
from memory.models import LIVE
from memory.text.comparison import fingerprint
from memory.text.secrets import redact, redact_json
from memory.text.subjects import scope_of
from memory.text.terms import term_id

T = TypeVar("T")

# A step is one transaction, which should last a second or two.
MEMORIES_A_STEP = 200
RECORDS_A_STEP = 500
CHARS_A_STEP = 60_000
BYTES_A_STEP = 1_000_000
MAX_REASON_CHARS = 600


def spooled(items: Iterable[T], cleanup: ExitStack, most: int, excess: Exception) -> Iterator[T]:
    """Run through the items now, and give them again later, without holding them in memory."""
    file = cleanup.enter_context(tempfile.SpooledTemporaryFile(2**20))  # noqa: SIM115
    count = 0
    for item in items:
        pickle.dump(item, file)
        count += 1
        if file.tell() > most:
            raise excess
    file.seek(0)
    return (pickle.load(file) for _ in range(count))


def surveyed(entries: Iterable[Entry], dates: Dates) -> Iterator[Entry]:
    """The quick first pass, which meets a limit before any slow work is done."""
    memories = 0
    for number, entry in enumerate(entries, 1):
        memories += entry.type == "memory"
        if memories > limits.MAX_MEMORIES:
            raise limits.too_large(f"{limits.MAX_MEMORIES:,} memories")
        if number > limits.MAX_RECORDS:
            raise limits.too_large(f"{limits.MAX_RECORDS:,} records")
        dates.observe(entry.fields)
        yield entry


def mirrorable(entries: Iterable[Entry]) -> Iterator[Entry]:
    chars = 0
    for number, entry in enumerate(entries, 1):
        if entry.type != "memory" or "events" in entry.fields:
            raise limits.unreadable("This is a server's export; import it without sync.")
        chars += len(str(entry.fields.get("text", "")))
        if number > limits.MAX_MIRRORED:
            raise limits.too_large(f"{limits.MAX_MIRRORED:,} rules to sync")
        if chars > limits.MAX_MIRRORED_CHARS:
            raise limits.too_large(f"{limits.MAX_MIRRORED_CHARS:,} characters to sync")
        yield entry


@dataclass
class _Batches:
    """Deals one type of record out to steps."""

    count: int = 0
    fill: float = 1

    def add(self, share: float) -> int:
        if self.fill + share > 1.0001:
            self.count, self.fill = self.count + 1, 0
        self.fill += share
        return self.count - 1


@dataclass
class Staging:
    dates: Dates
    namespace: str | None
    """Where everything goes, if the caller named a place."""
    default_namespace: str
    sync: bool = False
    words: int = 0
    redacted: Counter[str] = field(default_factory=Counter)
    refused: Counter[str] = field(default_factory=Counter)
    _batches: dict[str, _Batches] = field(
        default_factory=lambda: {name: _Batches() for name in records.TYPES}
    )

    def rows(self, entries: Iterable[Entry]) -> Iterator[dict[str, Any]]:
        """The fields of `ImportRow`s, whose `step` still counts within their type."""
        # One sentence is quoted by several mentions and edges in a row.
        self._redact_text = lru_cache(maxsize=2000)(redact)
        for item, entry in enumerate(entries, 1):
            row = {"line": entry.line, "item": item, "type": entry.type}
            try:
                yield row | self._checked(entry)
            except Invalid as error:
                said = redact(str(error)).text[:MAX_REASON_CHARS]
                reason = "".join(one if one.isprintable() else "?" for one in said)
                if self.sync:  # Without this row, the rule that it was would be retired.
                    raise limits.unreadable(f"Line {entry.line}: {reason}") from None
                self.refused[entry.type] += 1
                place = {"namespace": self._certain_namespace(entry)}
                yield row | place | {"outcome": Outcome.REFUSED, "reason": reason}

    @property
    def steps(self) -> int:
        return 1 if self.sync else sum(batches.count for batches in self._batches.values())

    def first_step(self, row_type: str) -> int:
        earlier = list(self._batches.values())[: list(self._batches).index(row_type)]
        return sum(batches.count for batches in earlier)

    def _checked(self, entry: Entry) -> dict[str, Any]:
        if entry.problem:
            raise Invalid(entry.problem)
        model, fields = records.TYPES[entry.type], self.dates.read_all(entry.fields)
        if "namespace" in model.model_fields:
            named = fields.get("namespace")
            fields["namespace"] = self._destination(named)
            if entry.type == "namespace" and fields["namespace"] != named:
                # One namespace's retention must not come to apply to another's memories.
                fields |= {"policy": {}, "aliases": []}
        record = self._redacted(model.parse(fields))
        data = record.model_dump(mode="json", exclude_unset=True)
        row = {"data": data, "ref": record.id, "namespace": data.get("namespace", "")}
        if self.sync and row["namespace"] != self.default_namespace:
            raise Invalid("It is private, so it cannot be mirrored in a shared namespace.")
        share = max(1 / RECORDS_A_STEP, len(to_json(data)) / BYTES_A_STEP)
        if isinstance(record, records.MemoryRecord):
            self.words += count_words(record.text)
            share = max(share, 1 / MEMORIES_A_STEP, len(record.text) / CHARS_A_STEP)
            row |= _identifying(record)
        return row | {"step": self._batches[entry.type].add(share)}

    def _certain_namespace(self, entry: Entry) -> str:
        """Where a refused row would have gone. Blank if unknown, since it may be private."""
        if entry.problem or "namespace" not in records.TYPES[entry.type].model_fields:
            return ""
        try:
            named = records.Placed.parse(
                {"namespace": self._destination(entry.fields.get("namespace"))}
            )
        except Invalid:
            return ""
        return redact(named.namespace).text

    def _destination(self, named: object) -> object:
        """Naming a namespace never publishes what the file says was private."""
        if is_private(name := str(named).strip().lower()):
            return name
        return self.namespace or named or self.default_namespace

    def _redacted(self, value: Any) -> Any:
        if isinstance(value, Input):
            given = ((name, getattr(value, name)) for name in value.model_fields_set)
            changes = {name: new for name, old in given if (new := self._redacted(old)) != old}
            return value.model_copy(update=changes) if changes else value
        if isinstance(value, list):
            return [self._redacted(item) for item in value]
        if value and type(value) is str:
            found = self._redact_text(value) if len(value) < 1000 else redact(value)
            value, kinds = found.text, found.kinds
        elif value and isinstance(value, dict):
            value, kinds = redact_json(value)
        else:
            return value
        if kinds:
            self.redacted.update(kinds)
        return value


def _identifying(memory: records.MemoryRecord) -> dict[str, int | None]:
    """Events recur, and a file may hold a statement both as it was retired and as it stands."""
    text = fingerprint(memory.text)
    may_merge = memory.status in LIVE and memory.kind != Kind.EPISODE and memory.events is None
    parts = [
        memory.namespace,
        memory.subject or "",
        str(text),
        memory.entity.casefold(),
        memory.heading.casefold(),
    ]
    parts += sorted(memory.paths)
    parts += (f"{name}={value}" for name, value in sorted(scope_of(memory.metadata).items()))
    return {"fingerprint": text, "identity": term_id("\n".join(parts)) if may_merge else None}
