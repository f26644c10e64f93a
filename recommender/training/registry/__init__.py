"""Model versions: their files, which is live, and which are kept."""
