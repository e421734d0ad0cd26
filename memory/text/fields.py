"""The types and limits of what callers send. docs/api.md states these limits."""

import json
import math
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool

from accounts.base.inputs import label, prose, storable
from memory.text.globs import tidy

MAX_TEXT = 32_768
MAX_TAGS = 50
MAX_GLOBS = 50
MAX_FILES = 200
MAX_CUES = 5
MAX_LEARNED_CUES = 5
MAX_CUE_CHARS = 300
MAX_METADATA_BYTES = 16_384
MAX_METADATA_DEPTH = 8
MAX_BATCH = 100
MAX_BATCH_TEXT = 500_000
MAX_RESULTS = 100
SCOPE = "scope."
"""Begins the metadata keys that say whose copy a memory is, such as which agent's."""

_TOO_MUCH = f"Keep it under {MAX_METADATA_BYTES} bytes of JSON"


def _check_metadata(metadata: Any) -> Any:
    if isinstance(metadata, dict):
        _check_value(metadata, depth=1, room=MAX_METADATA_BYTES)
        if len(json.dumps(metadata, ensure_ascii=False).encode()) > MAX_METADATA_BYTES:
            raise ValueError(_TOO_MUCH)
    return metadata


def _check_value(value: Any, depth: int, room: int) -> int:
    """Returns the most room that can be left, and so stops early in what is far too large."""
    room -= len(value) + 1 if isinstance(value, str | dict | list) else 1
    if room < 0:
        raise ValueError(_TOO_MUCH)
    if isinstance(value, dict | list):
        if depth > MAX_METADATA_DEPTH:
            raise ValueError(f"Nest it at most {MAX_METADATA_DEPTH} levels deep")
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            room = _check_value(item, depth + 1, room)
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError("Numbers must be finite")
    else:
        storable(value)
    return room


def _not_a_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Send a number, not true or false")
    return value


Number = BeforeValidator(_not_a_boolean)
Text = Annotated[str, *prose(MAX_TEXT)]
Name = Annotated[str, *label(256)]
OptionalName = Annotated[str, *label(256, blank=True)]
SessionKey = Annotated[str, *prose(500)]
Source = Annotated[str, *label(1000, blank=True)]
Tag = Annotated[str, *label(100)]
Tags = Annotated[
    list[Tag], Field(max_length=MAX_TAGS), AfterValidator(lambda tags: list(dict.fromkeys(tags)))
]
Cues = Annotated[
    list[Annotated[str, *label(MAX_CUE_CHARS)]],
    Field(max_length=MAX_CUES),
    AfterValidator(lambda cues: list(dict.fromkeys(cues))),
]
_Path = Annotated[str, *label(500), AfterValidator(tidy)]
_WITHOUT_REPEATS = AfterValidator(lambda paths: list(dict.fromkeys(filter(None, paths))))
Globs = Annotated[list[_Path], Field(max_length=MAX_GLOBS), _WITHOUT_REPEATS]
Files = Annotated[list[_Path], Field(max_length=MAX_FILES), _WITHOUT_REPEATS]
Share = Annotated[float, Field(ge=0, le=1), Number]
Limit = Annotated[int, Field(ge=1, le=MAX_RESULTS), Number]
Switch = StrictBool
Metadata = Annotated[dict[str, Any], BeforeValidator(_check_metadata)]
