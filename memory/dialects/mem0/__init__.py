"""What Mem0's platform API needs: its owners, its filter language, and their reads and writes."""
