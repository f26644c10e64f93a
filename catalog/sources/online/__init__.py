"""Updating from GroupLens, Wikidata, Wikipedia and TMDB. Nothing here runs unless the owner asks."""
