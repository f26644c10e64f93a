"""Collaborative filtering: what other members' ratings say."""
