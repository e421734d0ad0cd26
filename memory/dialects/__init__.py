"""What only other servers' interfaces need."""
