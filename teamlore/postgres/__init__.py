"""Django's Postgres backend, with what a hosted service needs on top."""
