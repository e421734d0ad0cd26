"""Redact free-form JSON: keys, values, and values that only their key gives away."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import repeat
from typing import Any

from memory.text.fields import SCOPE
from memory.text.secrets.contexts import KEY_NAME, PASSWORD_NAME
from memory.text.secrets.text import marker, mask_markers, redact
from memory.text.secrets.values import is_key_setting, is_quoted_literal

_PASSWORD_KEY = re.compile(rf"(?:{PASSWORD_NAME}|^pass|^pw)s?$", re.IGNORECASE)
_SECRET_KEY = re.compile(rf"(?:{KEY_NAME}s?|authorization|cookie)$", re.IGNORECASE)
_AUTH_SCHEME = re.compile(r"^(?:bearer|basic|token) ", re.IGNORECASE)
_LONGEST_NAME = 60

_Place = tuple[Any, Any, str]
"""A container, a key or index in it, and the name under which the value there stands."""


def redact_json(value: Any) -> tuple[Any, tuple[str, ...]]:
    """A redacted copy of the value, and one kind for each secret that was removed."""
    kinds: list[str] = []
    root = [value]
    # A stack instead of recursion, because the sender chooses the depth.
    pending: list[Iterator[_Place]] = [iter([(root, 0, "")])]
    while pending:
        if (place := next(pending[-1], None)) is None:
            pending.pop()
            continue
        parent, slot, name = place
        item = parent[slot]
        if isinstance(item, dict):
            parent[slot] = copy = _with_redacted_keys(item, kinds)
            # Named now, before the name beside a value is itself redacted.
            pending.append(iter([(copy, key, _name_of(key, copy, name)) for key in copy]))
        elif isinstance(item, list | tuple):
            parent[slot] = items = list(item)
            pending.append(zip(repeat(items), range(len(items)), repeat(name)))
        else:
            parent[slot] = _redact_scalar(item, name, kinds)
    return root[0], tuple(kinds)


def _name_of(key: Any, mapping: dict[Any, Any], outer_name: str) -> str:
    """A `value` is named by its neighbour or its parent: `{"name": "TOKEN", "value": …}`."""
    if key == "value":
        name = mapping.get("name", mapping.get("key"))
        return name if isinstance(name, str) else outer_name
    return str(key)


def _with_redacted_keys(mapping: dict[Any, Any], kinds: list[str]) -> dict[Any, Any]:
    copy: dict[Any, Any] = {}
    uses: Counter[str] = Counter()
    for key, item in mapping.items():
        if isinstance(key, str) and (redacted := redact(key)).kinds:
            kinds += redacted.kinds
            key = redacted.text
            while key in copy or key in mapping:
                uses[redacted.text] += 1
                key = f"{redacted.text} ({uses[redacted.text] + 1})"
        copy[key] = item
    return copy


def _redact_scalar(item: Any, name: str, kinds: list[str]) -> Any:
    if isinstance(item, bool) or not isinstance(item, str | int):
        return item
    if name.startswith(SCOPE) and str(item).isdigit():  # An id, as a subject's may be.
        return item
    redacted = redact(str(item))
    if redacted.kinds:
        kinds += redacted.kinds
        item = redacted.text
    if kind := _kind_by_name(name, item):
        kinds += [] if redacted.kinds else [kind]
        return marker(kind)
    return item


def _kind_by_name(name: str, item: str | int) -> str | None:
    # Only a name's end tells, and one long name can stand over thousands of values.
    name, value = name[-_LONGEST_NAME:], mask_markers(str(item))
    if _PASSWORD_KEY.search(name) and is_quoted_literal(value):
        return "password"
    if isinstance(item, str) and _SECRET_KEY.search(name):
        return "secret" if is_key_setting(_AUTH_SCHEME.sub("", value)) else None
    return None
