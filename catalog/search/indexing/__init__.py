"""The index that each process keeps of the catalogue's names and descriptions."""
