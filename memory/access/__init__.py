"""Who may see and change what."""

from memory.access.engrams import all_of, find, lock, locked, require_pinning, to_change
from memory.access.visibility import visible

__all__ = ["all_of", "find", "lock", "locked", "require_pinning", "to_change", "visible"]
