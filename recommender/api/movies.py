"""One film as the viewer sees it: its details, cover, similar films, and why they may like it."""

from typing import Annotated, Any, cast

from django.http import HttpResponse
from rest_framework.request import Request
from typing_extensions import TypedDict

from catalog.api import movies as catalogue
from catalog.api.cards import MovieCardJson, movie_cards
from catalog.api.movies import MovieDetailJson, movie_detail
from catalog.covers.views import cover
from catalog.movies.lookup import get_movie_or_404
from catalog.search.descriptions import LikeProbabilities
from recommender.api.picks import (
    EvidenceJson,
    FeatureJson,
    PickJson,
    ReasonJson,
    present_evidence,
    present_feature,
    present_picks,
    present_reasons,
)
from recommender.engine.explain.explanation import StepKind
from recommender.serving.explaining.explanations import explain_movie
from recommender.serving.picks import picks_for
from recommender.serving.similar import find_similar
from recommender.serving.viewer import Viewer, taste_of
from recsite.accounts.api.views import CatalogueView, MemberView
from recsite.core.api.endpoints import endpoint
from recsite.core.api.paging import MAX_LIMIT, Page, PageQuery, make_page, turn_short_list


class PredictionJson(TypedDict):
    like_probability: float
    stars: float
    reason: ReasonJson


class MovieScreenJson(MovieDetailJson):
    prediction: Annotated[PredictionJson | None, "Null for a visitor."]


class SimilarJson(TypedDict):
    movie: MovieCardJson
    shared: Annotated[list[FeatureJson], "What the two films have in common, most telling first."]
    same_audience: Annotated[bool, "The same people tend to rate both."]


class CountedJson(TypedDict):
    """What a feature's bare counts say. Films in general stand in for a side with no ratings."""

    if_liked: float
    if_disliked: float
    gap_kept: Annotated[float, "The share of the gap between the two that caution leaves in the step's own."]


class StepJson(EvidenceJson):
    """Bayes' rule: after = before × if_liked / (before × if_liked + (1 − before) × if_disliked)."""

    kind: StepKind
    label: str
    feature: FeatureJson | None
    before: float
    after: float
    if_liked: Annotated[float, "P(evidence | like), as used. Without `counted`, the two sum to 1."]
    if_disliked: float
    counted: CountedJson | None
    comment: Annotated[str, "A sentence on why the evidence in `text` moves the chance as it does, or empty."]


class ExplanationJson(PickJson):
    score: Annotated[float, "What the ranking sorts by, before variety rules. The same on every list."]
    steps: Annotated[list[StepJson], "From the prior to `like_probability`."]


class MoviesView(catalogue.MovieSearchView):
    def taste(self, request: Request) -> LikeProbabilities:
        return taste_of(request.user)


class MovieView(CatalogueView):
    @endpoint()
    def get(self, request: Request, movie_id: int) -> MovieScreenJson:
        """Read a film, with its credits and the member's chance of liking it."""
        movie = get_movie_or_404(request.user, movie_id)
        prediction: PredictionJson | None = None
        if request.user.is_authenticated:
            [pick] = picks_for(Viewer(request.user), [movie])
            [reason] = present_reasons(request, [pick.reason])
            prediction = {"like_probability": pick.like_probability, "stars": pick.stars, "reason": reason}
        return {**movie_detail(request, movie), "prediction": prediction}


class CoverView(CatalogueView):
    media_types = ["image/svg+xml"]
    throttle_classes = []  # One screen of shelves loads dozens.

    @endpoint()
    def get(self, request: Request, movie_id: int) -> HttpResponse:
        """Get a film's drawn cover.

        Use a film's `cover_url`, which changes with the picture and may be a poster instead.
        """
        return cover(request._request, movie_id)


class SimilarMoviesView(CatalogueView):
    @endpoint(query=PageQuery)
    def get(self, request: Request, query: dict[str, Any], movie_id: int) -> Page[SimilarJson]:
        """List up to 100 films like this one, without those that the member has hidden or banned."""
        found = find_similar(
            Viewer(request.user),
            get_movie_or_404(request.user, movie_id),
            limit=MAX_LIMIT,
        )
        found, cursor = turn_short_list(f"similar-{request.user.pk}", query, found, lambda one: one.movie.pk)
        results: list[SimilarJson] = [
            {
                "movie": card,
                "shared": [present_feature(feature) for feature in other.shared],
                "same_audience": bool(other.same_audience),
            }
            for other, card in zip(found, movie_cards(request, (one.movie for one in found)), strict=True)
        ]
        return make_page(request, results, cursor)


class ExplanationView(MemberView):
    @endpoint()
    def get(self, request: Request, movie_id: int) -> ExplanationJson:
        """See why the member has this chance of liking a film, a step of Bayes' rule at a time."""
        explanation = explain_movie(Viewer(self.member), get_movie_or_404(request.user, movie_id))
        steps: list[StepJson] = [
            {
                "kind": step.kind,
                "label": step.label,
                "feature": present_feature(step.feature) if step.feature else None,
                "before": step.before,
                "after": step.after,
                "if_liked": step.if_liked,
                "if_disliked": step.if_disliked,
                "counted": cast(CountedJson, step.counted._asdict()) if step.counted else None,
                "comment": step.comment,
                **present_evidence(request, step.evidence),
                "text": step.text,
            }
            for step in explanation.steps
        ]
        [pick] = present_picks(request, [explanation.pick])
        return {**pick, "score": explanation.score, "steps": steps}
