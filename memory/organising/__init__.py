"""Namespaces: their policies, and renaming, merging and deleting them."""
