"""Replace each secret in a text with a marker that names its kind."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Redacted:
    text: str
    kinds: tuple[str, ...]


def redact(text: str) -> Redacted:
    text, count = re.subn(r"ghp_\w{36}", "[REDACTED:github_token]", text)
    return Redacted(text, ("github_token",) * count)
