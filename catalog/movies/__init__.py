"""Writing films into the catalogue, from any source."""
