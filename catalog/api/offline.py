"""A batch of ratings that a client made while it was offline."""

from typing import Annotated, Any, Literal, TypedDict

from rest_framework import serializers
from rest_framework.request import Request

from catalog.api.ratings import RatingSerializer
from catalog.models import Movie, Rating
from catalog.ratings.writing import RatingValue, apply_offline_ratings
from recsite.accounts.api.views import MemberView
from recsite.core.api.endpoints import endpoint
from recsite.core.api.errors import Problem, describe_problem
from recsite.core.api.fields import Id, Instant, Row

MAX_BATCH = 1000


class OfflineRatingSerializer(RatingSerializer):
    movie_id = Id()
    rated_at = Instant(help_text="With its offset. A time in the future counts as now.")

    def validate(self, row: dict[str, Any]) -> tuple[int, RatingValue]:
        return row["movie_id"], RatingValue(row["stars"], row["rated_at"], Rating.Source.API)


class BatchSerializer(serializers.Serializer):
    ratings = serializers.ListField(child=Row(OfflineRatingSerializer()), max_length=MAX_BATCH)


class RowOutcome(TypedDict):
    movie_id: Annotated[int | None, "Null for an invalid row."]
    status: Annotated[
        Literal["applied", "unchanged", "unknown_movie", "invalid"],
        "`unchanged`: the site already has this rating, a later one or a later removal.",
    ]
    error: Annotated[Problem | None, "What is wrong with an invalid row."]


class BatchOutcome(TypedDict):
    results: Annotated[list[RowOutcome], "One for each row sent, in the same order."]


class RatingBatchView(MemberView):
    @endpoint(body=BatchSerializer)
    def post(self, request: Request, body: dict[str, Any]) -> BatchOutcome:
        """Send ratings made offline, with their own times.

        For each film the latest rating or removal wins. Each row stands alone: one that is invalid, or names
        an unknown film, is reported and the others are stored.
        """
        rows = body["ratings"]
        valid = {place: row for place, row in enumerate(rows) if not isinstance(row, Exception)}
        movies = Movie.objects.visible_to(self.member).filter(
            pk__in=[movie_id for movie_id, _ in valid.values()]
        )
        known_ids = set(movies.values_list("id", flat=True))
        places = [place for place, (movie_id, _) in valid.items() if movie_id in known_ids]
        stored = apply_offline_ratings(user=self.member, ratings=[rows[place] for place in places])
        applied = {places[position] for position in stored}

        def outcome(place: int, row: Any) -> RowOutcome:
            if place not in valid:
                return {"movie_id": None, "status": "invalid", "error": describe_problem(400, row.detail)}
            if row[0] not in known_ids:
                return {"movie_id": row[0], "status": "unknown_movie", "error": None}
            return {
                "movie_id": row[0],
                "status": "applied" if place in applied else "unchanged",
                "error": None,
            }

        return {"results": [outcome(place, row) for place, row in enumerate(rows)]}
