"""What the dashboard tells of a team. Nothing here changes a memory."""
