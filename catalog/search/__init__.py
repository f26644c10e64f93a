"""Finding films: by title, by filter, or from a row of an import."""
