"""The pages and endpoints with which a member adds a film that the catalogue lacks."""
