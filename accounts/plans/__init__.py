"""What a team may use, and what it has used."""
