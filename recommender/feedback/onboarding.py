"""A member's answers to the first questions."""

from __future__ import annotations

from django.core.exceptions import ValidationError
from django.db.models import TextChoices
from django.utils.translation import gettext as _

from catalog.models import Movie, Rating
from catalog.ratings.marks import MarkChange, MarkKind, set_mark
from catalog.ratings.writing import rate_roughly
from recommender.models import UnseenMovie
from recsite.accounts.models import User

NOT_SEEN = MarkKind("not_seen", UnseenMovie, "answered_at")


class Answer(TextChoices):
    LIKE = "like"
    DISLIKE = "dislike"
    NOT_SEEN = "not_seen"


def answer_question(*, user: User, movie: Movie, answer: str, source: int = Rating.Source.SITE) -> MarkChange:
    if answer not in Answer.values:
        raise ValidationError(
            {"answer": _("Choose one of: %(choices)s.") % {"choices": ", ".join(Answer.values)}}
        )
    if answer == Answer.NOT_SEEN:
        return set_mark(user=user, kind=NOT_SEEN, subject=movie.pk, value=True)
    return rate_roughly(user=user, movie=movie, liked=answer == Answer.LIKE, source=source)
