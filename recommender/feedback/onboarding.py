"""A member's answers to the first questions."""

from __future__ import annotations

from django.core.exceptions import ValidationError
from django.db.models import TextChoices

from catalog.models import Movie, Rating
from catalog.ratings.writing import rate_roughly
from recommender.models import UnseenMovie
from recsite.accounts.models import User


class Answer(TextChoices):
    LIKE = "like"
    DISLIKE = "dislike"
    NOT_SEEN = "not_seen"


def answer_question(*, user: User, movie: Movie, answer: str, source: int = Rating.Source.SITE) -> None:
    if answer not in Answer.values:
        raise ValidationError({"answer": f"Choose one of: {', '.join(Answer.values)}."})
    if answer == Answer.NOT_SEEN:
        UnseenMovie.objects.get_or_create(user=user, movie=movie)
    else:
        rate_roughly(user=user, movie=movie, liked=answer == Answer.LIKE, source=source)


def ask_again(*, user: User, movie: Movie) -> None:
    """Take back a "not seen"."""
    user.unseen_movies.filter(movie=movie).delete()
