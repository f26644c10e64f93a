"""How well films are described, matched and found."""
