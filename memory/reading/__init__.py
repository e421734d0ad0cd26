"""Memories as callers see them."""
