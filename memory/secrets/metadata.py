"""Redact free-form JSON."""

from typing import Any

from memory.secrets.text import redact


def redact_json(value: Any) -> tuple[Any, tuple[str, ...]]:
    if isinstance(value, str):
        redacted = redact(value)
        return redacted.text, redacted.kinds
    return value, ()
