"""Remove secrets from text and metadata before anything stores them."""

from memory.secrets.metadata import redact_json
from memory.secrets.text import Redacted, redact

__all__ = ["Redacted", "redact", "redact_json"]
