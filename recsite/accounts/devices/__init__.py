"""How apps sign in: their tokens, and getting one through the browser."""
