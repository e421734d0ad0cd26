"""Who may see and change what."""

from memory.access.engrams import all_of, find, lock, locked, require_pinning, visible

__all__ = ["all_of", "find", "lock", "locked", "require_pinning", "visible"]
