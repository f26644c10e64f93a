"""Offline evaluation and tuning."""
