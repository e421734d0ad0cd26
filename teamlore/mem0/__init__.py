"""Mem0's platform API, for its own clients. docs/mem0.md says where it differs."""
