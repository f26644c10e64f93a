"""How picks, their reasons and a member's evidence look in the API."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Literal

from django.utils.translation import gettext as _
from rest_framework.request import Request
from typing_extensions import TypedDict

from catalog.api.cards import MovieBriefJson, MovieCardJson, movie_briefs, movie_cards
from recommender.engine.data import LIKE_THRESHOLD, FeatureKind, FeedbackKind
from recommender.engine.explain.reasons import ReasonKind
from recommender.feature_names import NamedFeature
from recommender.serving import picks as serving
from recommender.serving.evidence import NamedEvidence


class FeatureJson(TypedDict):
    """Something a film has. Its kind and key are what a correction of taste takes."""

    kind: FeatureKind
    key: Annotated[str, "For an actor or director, the person's id."]
    name: str
    can_be_banned: Annotated[bool, "Whether the correction `never` applies to it."]


class Basis(StrEnum):
    LIKED = "liked"
    WATCHED = "watched"
    SAVED = "saved"


_BASES = {FeedbackKind.RATED: Basis.LIKED, FeedbackKind.SEEN: Basis.WATCHED, FeedbackKind.SAVED: Basis.SAVED}


class ReasonJson(TypedDict):
    kind: Annotated[
        ReasonKind | Literal["rated"],
        "`pair` is a genre with an actor. `against` is given for a poor match, and `rated` on the watchlist.",
    ]
    text: str
    features: Annotated[list[FeatureJson], "What it names. Each is a step of the film's explanation."]
    movies: Annotated[list[MovieBriefJson], "The one to five films that it rests on, or none."]
    basis: Annotated[Basis | None, "What the member did with `movies`. Null where there are none."]
    disliked_movies: Annotated[list[MovieBriefJson], "Those that count against a poor match, if any."]


class PickJson(TypedDict):
    movie: MovieCardJson
    like_probability: Annotated[float, "The calibrated chance of 3.5 stars or more."]
    stars: Annotated[float, "Predicted."]
    reason: ReasonJson


class EvidenceJson(TypedDict):
    likes: Annotated[int, "All the member's likes."]
    dislikes: int
    likes_with: Annotated[int, "Those that have the feature."]
    dislikes_with: int
    liked_movies: Annotated[list[MovieBriefJson], "The first few of `likes_with`."]
    disliked_movies: list[MovieBriefJson]
    text: str


def present_feature(feature: NamedFeature) -> FeatureJson:
    return {
        "kind": feature.kind,
        "key": feature.key,
        "name": feature.name,
        "can_be_banned": feature.can_be_banned,
    }


def present_reasons(request: Request, reasons: Sequence[serving.NamedReason]) -> list[ReasonJson]:
    # A page's reasons rest on the same few likes, so each is presented once.
    movies = {movie.pk: movie for reason in reasons for movie in reason.movies + reason.disliked_movies}
    briefs = dict(zip(movies, movie_briefs(request, movies.values()), strict=True))
    return [
        {
            "kind": reason.kind,
            "text": reason.text,
            "features": [present_feature(feature) for feature in reason.features],
            "movies": [briefs[movie.pk] for movie in reason.movies],
            "basis": _BASES[reason.found.basis] if reason.movies else None,
            "disliked_movies": [briefs[movie.pk] for movie in reason.disliked_movies],
        }
        for reason in reasons
    ]


def present_picks(
    request: Request, picks: Sequence[serving.Pick], *, unmarked: bool = False
) -> list[PickJson]:
    cards = movie_cards(request, (pick.movie for pick in picks), unmarked=unmarked)
    reasons = present_reasons(request, [pick.reason for pick in picks])
    return [
        {"movie": card, "like_probability": pick.like_probability, "stars": pick.stars, "reason": reason}
        for pick, card, reason in zip(picks, cards, reasons, strict=True)
    ]


def as_rated(pick: PickJson, stars: float) -> PickJson:
    """Put what the member said of a film in place of a prediction."""
    reason: ReasonJson = {
        "kind": "rated",
        "text": _("You have rated it"),
        "features": [],
        "movies": [],
        "basis": None,
        "disliked_movies": [],
    }
    return {**pick, "like_probability": float(stars >= LIKE_THRESHOLD), "stars": stars, "reason": reason}


def present_evidence(request: Request, evidence: NamedEvidence) -> EvidenceJson:
    return {
        "likes": evidence.likes,
        "dislikes": evidence.dislikes,
        "likes_with": evidence.likes_with,
        "dislikes_with": evidence.dislikes_with,
        "liked_movies": movie_briefs(request, evidence.liked_movies),
        "disliked_movies": movie_briefs(request, evidence.disliked_movies),
        "text": evidence.text,
    }
