"""Remove secrets from text and metadata before anything stores them."""

from memory.text.secrets.metadata import redact_json
from memory.text.secrets.text import Redacted, redact

__all__ = ["Redacted", "redact", "redact_json"]
