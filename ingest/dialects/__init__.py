"""What only other servers' interfaces need of jobs and workers."""
