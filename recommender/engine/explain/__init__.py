"""Reasons, explanations and shelves."""
