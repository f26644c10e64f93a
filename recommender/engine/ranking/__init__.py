"""Combining the signals into one ranking."""
