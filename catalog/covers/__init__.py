"""Films' pictures."""
