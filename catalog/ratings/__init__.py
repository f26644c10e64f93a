"""What members say about films: ratings, lists, and the statistics made from them."""
