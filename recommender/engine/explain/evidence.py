"""The member's own films that speak for and against a feature."""

from __future__ import annotations

from dataclasses import dataclass

from recommender.engine.content.taste import Taste


@dataclass(frozen=True)
class Evidence:
    likes: int  # All the member's likes.
    dislikes: int
    liked_movie_indices: tuple[int, ...] = ()  # Their likes with the feature, best first.
    disliked_movie_indices: tuple[int, ...] = ()  # Their dislikes with it, worst first.

    @property
    def likes_with(self) -> int:
        return len(self.liked_movie_indices)

    @property
    def dislikes_with(self) -> int:
        return len(self.disliked_movie_indices)


def gather_evidence(taste: Taste, column: int | None = None) -> Evidence:
    """Without a feature's column, give only the numbers of likes and dislikes."""
    likes, dislikes = map(int, taste.class_counts)
    if column is None:
        return Evidence(likes, dislikes)
    positions = taste.rated_with(column)[0]
    movies, liked = taste.movie_indices[positions], taste.liked[positions]
    return Evidence(likes, dislikes, tuple(movies[liked].tolist()), tuple(movies[~liked][::-1].tolist()))
