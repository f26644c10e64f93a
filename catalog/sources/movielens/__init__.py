"""Importing data sets in the MovieLens layouts, and removing their raters again."""
