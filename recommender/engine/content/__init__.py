"""Content-based filtering: film features, and naive Bayes over a member's ratings."""
