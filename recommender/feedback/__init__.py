"""What members tell the recommender beyond their ratings."""
