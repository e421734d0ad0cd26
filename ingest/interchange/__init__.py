"""What import and export share."""
