"""Two-way sync: what has changed on the site, and batches of changes that a device made while offline."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param
from typing_extensions import TypedDict

from catalog.api.cards import MovieCardJson, movie_cards
from catalog.api.ratings import RatingSerializer
from catalog.models import STAR_VALUES, HiddenMovie, Movie, Rating, current_ids
from catalog.ratings.change_log import CursorExpired
from catalog.ratings.marks import Edit, EditOutcome
from catalog.ratings.writing import RATINGS, VERDICTS
from recommender.api.picks import FeatureJson, present_feature
from recommender.engine.data import Feature as EngineFeature
from recommender.engine.data import FeatureKind
from recommender.feature_names import name_features
from recommender.feedback.changes import KINDS, MarkState, apply_batch, changes_since
from recommender.models import TasteRule
from recsite.accounts.api.views import MemberView
from recsite.core.api.endpoints import endpoint
from recsite.core.api.errors import Gone, Problem, describe_problem
from recsite.core.api.fields import BatchRow, Choice, Id, Instant, Text

MAX_BATCH, DEFAULT_LIMIT = 1000, 100
VALUES: dict[str, list[Any]] = {
    "rating": [*STAR_VALUES, *VERDICTS],
    "not_seen": [True],
    "watchlist": [True],
    "hidden": HiddenMovie.Reason.values,
    "correction": TasteRule.Effect.values,
}
ABOUT_VALUES = (
    "`rating`: stars, or `like` or `dislike` for a quick answer. `not_seen`, `watchlist`: true. "
    "`hidden`: `not_interested` or `seen`. `correction`: `mute` or `never`. Null for a removal."
)
Value = Annotated[bool | float | str | None, ABOUT_VALUES]
Status = Annotated[
    Literal["applied", "unchanged", "unknown_movie", "invalid"],
    "`unchanged`: the site already has this, something later or a later removal.",
]


class ChangesQuery(serializers.Serializer):
    since = serializers.CharField(
        default=None, allow_blank=True, help_text="An earlier answer's `cursor`. Leave it out at first."
    )
    limit = serializers.IntegerField(
        min_value=1,
        default=DEFAULT_LIMIT,
        help_text=f"Results a page. More than {MAX_BATCH} gives that many.",
    )


@extend_schema_field({"type": ["boolean", "number", "string", "null"]})
class ValueField(serializers.Field):
    def to_internal_value(self, data: Any) -> Any:
        return float(data) if type(data) is int and data in STAR_VALUES else data


class FeatureKeySerializer(serializers.Serializer):
    kind = Choice([kind.value for kind in FeatureKind])
    key = Text(default="", allow_blank=True, max_length=100)


class EditSerializer(serializers.Serializer):
    kind = Choice(list(KINDS))
    movie_id = Id(default=None, allow_null=True, help_text="For every kind but `correction`.")
    feature = FeatureKeySerializer(default=None, allow_null=True, help_text="For a `correction`.")
    value = ValueField(allow_null=True, help_text=ABOUT_VALUES)
    changed_at = Instant(help_text="With its offset. A time in the future counts as now.")

    def validate(self, row: dict[str, Any]) -> Edit:
        kind, value = KINDS[row["kind"]], row["value"]
        # By type too, as True equals one star.
        if value is not None and not any(
            value == one and type(value) is type(one) for one in VALUES[kind.name]
        ):
            choices = ", ".join(str(one).lower() for one in VALUES[kind.name])
            raise ValidationError({"value": _("Choose null or one of: %(choices)s.") % {"choices": choices}})
        about = "movie_id" if kind.is_about_movies else "feature"
        if not row[about]:
            raise ValidationError({about: serializers.Field.default_error_messages["required"]})
        subject = str(row[about]) if kind.is_about_movies else "{kind}:{key}".format(**row[about])
        return Edit(kind, subject, value, row["changed_at"], Rating.Source.API)


class ChangesSerializer(serializers.Serializer):
    changes = serializers.ListField(child=BatchRow(EditSerializer()), max_length=MAX_BATCH)


class OfflineRatingSerializer(RatingSerializer):
    movie_id = Id()
    rated_at = Instant(help_text="With its offset. A time in the future counts as now.")

    def validate(self, row: dict[str, Any]) -> Edit:
        return Edit(RATINGS, str(row["movie_id"]), row["stars"], row["rated_at"], Rating.Source.API)

    def validate_stars(self, stars: float) -> float:
        if stars not in STAR_VALUES:
            raise ValidationError(_("Choose 0.5 to 5 stars, in half steps."))
        return stars


class BatchSerializer(serializers.Serializer):
    ratings = serializers.ListField(child=BatchRow(OfflineRatingSerializer()), max_length=MAX_BATCH)


class GoneMovieJson(TypedDict):
    """A film that has been deleted, or merged into another."""

    id: int
    merged_into: int | None


class ChangeJson(TypedDict):
    """One mark as it is now."""

    kind: Literal["rating", "not_seen", "watchlist", "hidden", "correction"]
    movie_id: Annotated[int | None, "Null for a correction."]
    movie: MovieCardJson | GoneMovieJson | None
    feature: Annotated[FeatureJson | None, "What a correction is about."]
    value: Value
    removed: bool
    changed_at: Annotated[datetime | None, "The mark's own date, or its removal's. Null if undated."]


class ChangesJson(TypedDict):
    results: list[ChangeJson]
    next: Annotated[str | None, "The absolute URL of the next page, or null on the last."]
    cursor: Annotated[str, "Keep it with these results, and send it as `since` next time."]


class EditOutcomeJson(TypedDict):
    status: Status
    movie_id: Annotated[int | None, "The film that it went to, which after a merge is the kept one."]
    value: Annotated[
        bool | float | str | None, "What the site has now, if the row was valid and its film known."
    ]
    error: Annotated[Problem | None, "What is wrong with an invalid row."]


class EditOutcomesJson(TypedDict):
    results: Annotated[list[EditOutcomeJson], "One for each row sent, in the same order."]


class RowOutcomeJson(TypedDict):
    movie_id: Annotated[int | None, "Null for an invalid row."]
    status: Status
    error: Annotated[Problem | None, "What is wrong with an invalid row."]


class BatchOutcomeJson(TypedDict):
    results: Annotated[list[RowOutcomeJson], "One for each row sent, in the same order."]


class BatchView(MemberView):
    def apply(self, rows: list[Edit | serializers.ValidationError]) -> list[EditOutcomeJson]:
        results = iter(apply_batch(user=self.member, edits=[row for row in rows if isinstance(row, Edit)]))
        return [_present_outcome(row, next(results) if isinstance(row, Edit) else row) for row in rows]


class ChangesView(BatchView):
    @endpoint(query=ChangesQuery, errors=(410,))
    def get(self, request: Request, query: dict[str, Any]) -> ChangesJson:
        """List what has changed among the member's ratings, answers, lists and corrections.

        Without `since`, it lists all that they have. After a 410, start again that way.
        """
        try:
            states, page = changes_since(
                self.member, cursor=query["since"], limit=min(query["limit"], MAX_BATCH)
            )
        except CursorExpired:
            raise Gone(_("This cursor is too old. Start again without `since`.")) from None
        following = replace_query_param(request.build_absolute_uri(), "since", page.cursor)
        return {
            "results": _present_changes(request, states),
            "next": following if page.has_more else None,
            "cursor": page.cursor,
        }

    @endpoint(body=ChangesSerializer)
    def post(self, request: Request, body: dict[str, Any]) -> EditOutcomesJson:
        """Send changes of any kind made offline, with their own times.

        For each mark the latest change or removal wins, so a batch is safe to send again. Each row stands
        alone: one that is invalid, or names an unknown film, is reported and the others are stored.
        """
        return {"results": self.apply(body["changes"])}


class RatingBatchView(BatchView):
    @endpoint(body=BatchSerializer)
    def post(self, request: Request, body: dict[str, Any]) -> BatchOutcomeJson:
        """Send ratings made offline, with their own times.

        For each film the latest rating or removal wins. Each row stands alone: one that is invalid, or names
        an unknown film, is reported and the others are stored.
        """
        return {
            "results": [
                {"movie_id": row["movie_id"], "status": row["status"], "error": row["error"]}
                for row in self.apply(body["ratings"])
            ]
        }


def _present_outcome(row: Any, result: Any) -> EditOutcomeJson:
    if isinstance(result, EditOutcome):
        kind, subject, _before, after = result.change
        return {
            "status": "applied" if result.is_applied else "unchanged",
            "movie_id": int(subject) if kind.is_about_movies else None,
            "value": after.value if after else None,
            "error": None,
        }
    if result is None:
        return {"status": "unknown_movie", "movie_id": int(row.subject), "value": None, "error": None}
    detail = result.message_dict if isinstance(result, ValidationError) else result.detail
    return {"status": "invalid", "movie_id": None, "value": None, "error": describe_problem(400, detail)}


def _present_changes(request: Request, states: list[MarkState]) -> list[ChangeJson]:
    ids = {int(state.subject) for state in states if state.kind.is_about_movies}
    visible = Movie.objects.visible_to(request.user)
    movies: dict[int | None, MovieCardJson | GoneMovieJson] = {
        card["id"]: card for card in movie_cards(request, visible.filter(pk__in=ids))
    }
    gone = [pk for pk in ids if pk not in movies]
    kept = current_ids(visible, gone)
    movies.update({pk: GoneMovieJson(id=pk, merged_into=kept.get(pk)) for pk in gone})
    features = {state.subject: _feature(state.subject) for state in states if not state.kind.is_about_movies}
    names = name_features(features.values())

    def present(state: MarkState) -> ChangeJson:
        movie_id = int(state.subject) if state.kind.is_about_movies else None
        return {
            "kind": state.kind.name,  # type: ignore[typeddict-item]
            "movie_id": movie_id,
            "movie": movies.get(movie_id),
            "feature": None if movie_id else present_feature(names[features[state.subject]]),
            "value": state.mark.value if state.mark else None,
            "removed": state.mark is None,
            "changed_at": state.mark.at if state.mark else state.removed_at,
        }

    return [present(state) for state in states]


def _feature(subject: str) -> EngineFeature:
    kind, key = subject.split(":", 1)
    return EngineFeature(FeatureKind(kind), key)
