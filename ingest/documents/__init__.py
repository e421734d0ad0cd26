"""Ingesting a text, from its submission to its last step."""
