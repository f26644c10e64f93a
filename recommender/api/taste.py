"""Teaching the site a taste, seeing what it has learned, and correcting it."""

from typing import Annotated, Any

from rest_framework import serializers
from rest_framework.request import Request
from typing_extensions import TypedDict

from catalog.api.cards import MovieCardJson, movie_cards
from catalog.models import Rating
from catalog.movies.lookup import get_movie_or_404
from recommender.api.picks import EvidenceJson, FeatureJson, present_evidence, present_feature
from recommender.engine.data import FeatureKind
from recommender.feedback import corrections
from recommender.feedback.onboarding import Answer, answer_question
from recommender.models import TasteRule
from recommender.serving.explaining import taste as serving
from recommender.serving.onboarding import next_questions
from recommender.serving.viewer import Viewer
from recsite.accounts.api.views import MemberView
from recsite.core.api.endpoints import endpoint
from recsite.core.api.fields import Choice, Text
from recsite.core.api.paging import LimitQuery


class AnswerSerializer(serializers.Serializer):
    answer = Choice(Answer.values)


class TasteRuleSerializer(serializers.Serializer):
    kind = Choice([kind.value for kind in FeatureKind])
    key = Text(default="", allow_blank=True, max_length=100, help_text="As a feature gives it.")
    effect = Choice(
        TasteRule.Effect.values, help_text="`mute`: not because of this. `never`: show no film that has it."
    )


class OnboardingJson(TypedDict):
    answered: Annotated[int, "Ratings of any kind. “Not seen” doesn't count."]
    goal: int
    done: bool
    movies: Annotated[list[MovieCardJson], "To ask about next, in order."]


class LeaningJson(EvidenceJson):
    feature: FeatureJson
    strength: Annotated[float, "Above 0 for the feature, below 0 against it."]


class CorrectionJson(TypedDict):
    id: int
    effect: TasteRule.Effect
    feature: FeatureJson
    text: str


class TasteJson(TypedDict):
    favoured: Annotated[list[LeaningJson], "Strongest first."]
    disfavoured: list[LeaningJson]
    corrections: Annotated[list[CorrectionJson], "All of them, latest first."]


def _present_correction(correction: corrections.Correction) -> CorrectionJson:
    return {
        "id": correction.rule.pk,
        "effect": TasteRule.Effect(correction.rule.effect),
        "feature": present_feature(correction.feature),
        "text": correction.text,
    }


class OnboardingView(MemberView):
    @endpoint(query=LimitQuery)
    def get(self, request: Request, query: dict[str, Any]) -> OnboardingJson:
        """Get well-known films that tell tastes apart, and the member's progress."""
        run = next_questions(Viewer(self.member), limit=query["limit"])
        cards = movie_cards(request, run.movies)
        return {"answered": run.answered, "goal": run.goal, "done": run.done, "movies": cards}


class AnswerView(MemberView):
    @endpoint(body=AnswerSerializer)
    def put(self, request: Request, body: dict[str, Any], movie_id: int) -> None:
        """Give a quick answer about any film.

        A like or dislike is never shown as stars, and never replaces them.
        """
        movie = get_movie_or_404(self.member, movie_id)
        answer_question(user=self.member, movie=movie, answer=body["answer"], source=Rating.Source.API)


class TasteView(MemberView):
    @endpoint(query=LimitQuery)
    def get(self, request: Request, query: dict[str, Any]) -> TasteJson:
        """See what the site has learned, for and against, and the member's corrections."""

        def present(leaning: serving.NamedLeaning) -> LeaningJson:
            feature, evidence = present_feature(leaning.feature), present_evidence(request, leaning.evidence)
            return {"feature": feature, "strength": leaning.strength, **evidence}

        taste = serving.member_taste(Viewer(self.member), count=query["limit"])
        return {
            "favoured": [present(leaning) for leaning in taste.favoured],
            "disfavoured": [present(leaning) for leaning in taste.disfavoured],
            "corrections": [_present_correction(one) for one in corrections.member_corrections(self.member)],
        }


class CorrectionsView(MemberView):
    @endpoint(body=TasteRuleSerializer)
    def post(self, request: Request, body: dict[str, Any]) -> CorrectionJson:
        """Mute or ban a feature, in place of any earlier correction of it."""
        return _present_correction(corrections.correct_taste(user=self.member, **body))


class CorrectionView(MemberView):
    @endpoint()
    def delete(self, request: Request, correction_id: int) -> None:
        """Undo a correction."""
        self.refuse_strangers(TasteRule.objects, correction_id)
        corrections.undo_correction(user=self.member, rule_id=correction_id)
