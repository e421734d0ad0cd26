"""Every change to a stored memory, and its undoing."""
