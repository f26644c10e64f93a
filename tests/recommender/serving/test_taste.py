import pytest
from django.core.exceptions import ValidationError

from catalog.models import Person
from catalog.search.browse import movies_in_order
from recommender.feedback.corrections import correct_taste, member_corrections, undo_correction
from recommender.serving.explaining.explanations import explain_movie
from recommender.serving.explaining.taste import member_taste
from recommender.serving.recommendations import top_picks
from recommender.serving.shelves import member_shelves
from recommender.serving.viewer import Viewer


def test_the_taste_page_gives_both_sides_with_evidence(trained, fan):
    taste = member_taste(Viewer(fan))
    favoured = {leaning.feature.name: leaning for leaning in taste.favoured}

    assert favoured["Ryan Reynolds"].evidence.text == "3 of your 3 likes, none of your 2 dislikes"
    assert set(favoured["Ryan Reynolds"].evidence.liked_movies) == set(trained.reynolds[:3])
    assert "Romance" in [leaning.feature.name for leaning in taste.disfavoured]


def test_a_muted_actor_is_named_nowhere_until_undone(trained, fan, stranger):
    def named():
        viewer = Viewer(fan)
        places = [
            [pick.reason.text for pick in top_picks(viewer, limit=50)],
            [shelf.title for shelf in member_shelves(viewer)],
            [step.label for step in explain_movie(viewer, trained.reynolds[4]).steps],
            [leaning.feature.name for leaning in member_taste(viewer).favoured],
        ]
        return ["Ryan Reynolds" in " ".join(place) for place in places]

    actor = Person.objects.get(name="Ryan Reynolds")
    rule = correct_taste(user=fan, kind="actor", key=str(actor.pk), effect="mute").rule
    undo_correction(user=stranger, rule_id=rule.pk)

    assert not any(named())
    assert [one.text for one in member_corrections(fan)] == ["Not because of films with Ryan Reynolds"]
    undo_correction(user=fan, rule_id=rule.pk)
    assert all(named())


@pytest.mark.parametrize(
    ("kind", "key", "effect", "field"),
    [
        ("genre", "Polka", "never", "key"),
        ("actor", "9" * 40, "mute", "key"),
        ("decade", "1995", "never", "key"),
        ("language", "", "never", "key"),
        ("word", "a\0b", "mute", "key"),
        ("word", "heist", "never", "kind"),
        ("colour", "red", "mute", "kind"),
        ("genre", "Action", "always", "effect"),
    ],
)
def test_a_correction_of_nothing_is_refused(site, member, kind, key, effect, field):
    with pytest.raises(ValidationError) as refusal:
        correct_taste(user=member, kind=kind, key=key, effect=effect)

    assert list(refusal.value.message_dict) == [field]


def test_the_steps_lead_by_bayes_rule_to_the_chance_in_the_list(trained, fan):
    for pick in top_picks(Viewer(fan), limit=30)[::7]:
        explanation, chance = explain_movie(Viewer(fan), pick.movie), 0.5
        for step in explanation.steps:
            chance = chance * step.if_liked / (chance * step.if_liked + (1 - chance) * step.if_disliked)
            assert step.after == pytest.approx(chance, abs=1e-4)

        assert chance == pytest.approx(pick.like_probability, abs=1e-4)
        assert explanation.pick.reason == pick.reason


def test_an_explanations_score_is_the_rankings(trained, fan):
    viewer = Viewer(fan)
    picks = viewer.member.rank(None, 5)
    movies = movies_in_order(viewer.model.movie_ids[picks].tolist())

    scores = [explain_movie(Viewer(fan), movie).score for movie in movies]

    assert scores == pytest.approx(viewer.member.score(picks), abs=1e-4)


def test_without_a_model_the_chance_is_even(site, fan):
    explanation = explain_movie(Viewer(fan), site.proposal)

    assert (explanation.pick.like_probability, [step.after for step in explanation.steps]) == (0.5, [0.5])
