"""What can be said of a text without the database."""
