"""Adding Teamlore to editors' settings, and taking it out again."""
