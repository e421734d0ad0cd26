"""How strong a memory is: the curve, uses and reinforcement."""

from memory.strength.recomputing import recompute, refresh

__all__ = ["recompute", "refresh"]
