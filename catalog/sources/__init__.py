"""Where films and outside ratings come from."""
