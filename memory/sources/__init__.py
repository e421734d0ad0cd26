"""The ingested texts that memories came from."""
