"""Predicting stars and the chance of a like, as a sum of terms that "Why?" can name."""
