"""Bringing a member's data in, and taking it out."""
