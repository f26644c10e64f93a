"""Asking for runs, scheduling them, and knowing that they are alive."""
