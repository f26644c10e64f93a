"""Keeping the catalogue current from Wikidata and TMDB. Nothing here runs unless the owner asks."""
