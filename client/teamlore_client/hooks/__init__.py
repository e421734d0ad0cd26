"""The loop, written once for every editor."""
