import numpy as np
import pytest
from hypothesis import given, settings
from scipy.special import expit

from recommender.engine.content.taste import SIGNAL_NAMES, Taste
from recommender.engine.data import Feature, FeatureKind
from tests.recommender.engine.movies import (
    REYNOLDS,
    WITH_REYNOLDS,
    any_catalogue_and_history,
    content_of,
    movie,
    video_shop,
)
from tests.recommender.engine.planted import history

CONTRASTS = [
    (Feature(FeatureKind.GENRE, "War"), {"genres": ["War"]}, {"genres": ["Noir"]}),
    (Feature(FeatureKind.ACTOR, "1"), {"cast": [1]}, {"cast": [2]}),
    (Feature(FeatureKind.DIRECTOR, "1"), {"directors": [1]}, {"directors": [2]}),
    (Feature(FeatureKind.LANGUAGE, "fr"), {"language": "fr"}, {"language": "ja"}),
    (Feature(FeatureKind.DECADE, "1950"), {"year": 1959}, {"year": 1960}),
    (Feature(FeatureKind.KEYWORD, "time loop"), {"keywords": ["time loop"]}, {"keywords": ["gory"]}),
    (Feature(FeatureKind.WORD, "heist"), {"plot": "heist"}, {"plot": "ghost"}),
    (Feature(FeatureKind.YEAR, ""), {"year": 1990}, {"year": 1999}),
    (Feature(FeatureKind.RUNTIME, ""), {"runtime": 80}, {"runtime": 170}),
]


@pytest.mark.parametrize(("feature", "liked", "disliked"), CONTRASTS, ids=[row[0].kind for row in CONTRASTS])
def test_every_kind_of_feature_feeds_the_taste_until_muted(feature, liked, disliked):
    content, ratings = content_of([liked] * 4 + [disliked] * 4), history([0, 1, 2], [4, 5, 6])

    good, bad = Taste(content, ratings).log_odds([3, 7])
    (muted,) = Taste(content, ratings, frozenset([feature])).log_odds([3])

    assert good > 0 > bad
    assert muted < 0.3 * good


def test_an_actor_in_every_like_counts_before_there_are_dislikes():
    content = content_of([facts | {"language": "en"} for facts in video_shop()])
    taste = Taste(content, history([0, 1, 2]))
    him, english = (
        taste.evidence[taste.slots[content.columns_of(frozenset([feature]))[0]]]
        for feature in (WITH_REYNOLDS, Feature(FeatureKind.LANGUAGE, "en"))
    )
    assert him > 0.2
    assert english == pytest.approx(0, abs=0.01)


def test_with_no_ratings_every_film_is_at_fifty_percent():
    content = content_of(video_shop())
    taste = Taste(content, history())
    assert expit(taste.log_odds(np.arange(len(content)))) == pytest.approx(0.5)
    assert taste.scores() == pytest.approx(0, abs=1e-6)


def test_a_long_cast_of_strangers_is_no_evidence():
    content = content_of([*video_shop(), movie("Drama", cast=range(2000, 2118)), movie("Drama")])
    crowded, bare = Taste(content, history(range(12), [13])).log_odds([len(content) - 2, len(content) - 1])
    assert crowded == pytest.approx(bare)


def test_one_shared_long_cast_does_not_outweigh_a_favourite_star():
    crowd = range(2000, 2100)
    content = content_of([movie(cast=crowd), movie(cast=crowd), *video_shop()])
    taste = Taste(content, history(likes=[2, 3, 4, 5], dislikes=[0]))
    assert expit(taste.log_odds([1])) > 0.25


def test_dislikes_alone_push_similar_films_down():
    scores = Taste(content_of(video_shop()), history(dislikes=[0, 1, 2])).scores()
    assert scores[4] < np.median(scores)
    assert scores[4] < 0


def test_a_muted_actor_is_as_good_as_another_nobody_has_met():
    content = content_of([movie(cast=[REYNOLDS])] * 4 + [movie(cast=[5])] * 4)
    taste = Taste(
        content, history([0, 1, 2]), frozenset([WITH_REYNOLDS, Feature(FeatureKind.WORD, "absent")])
    )

    np.testing.assert_array_equal(*taste.signals([3, 7]))
    assert taste.scores()[3] == taste.scores()[7]
    assert not taste.closeness([3]).any()


def test_signals_know_whether_the_previous_part_was_seen():
    content = content_of([movie(title="Saga"), movie(title="Saga 2"), movie(title="Saga 3")])
    second, third = (
        dict(zip(SIGNAL_NAMES, row, strict=True)) for row in Taste(content, history([0])).signals([1, 2])
    )
    assert (second["previous_part_liked"], second["previous_part_unseen"]) == (1, 0)
    assert (third["previous_part_liked"], third["previous_part_unseen"]) == (0, 1)
    assert third["franchise_likes"] > 0


@settings(max_examples=40, deadline=None, derandomize=True)
@given(any_catalogue_and_history())
def test_signals_are_finite_and_ignore_the_order_of_ratings(case):
    movies, ratings = case
    content, everything = content_of(movies), np.arange(len(movies))
    taste, backwards = Taste(content, ratings), Taste(content, ratings.take(np.arange(len(ratings))[::-1]))

    signals = taste.signals(everything)

    assert signals.shape == (len(movies), len(SIGNAL_NAMES))
    assert np.isfinite(signals).all()
    assert np.isfinite(taste.scores()).all()
    assert backwards.signals(everything) == pytest.approx(signals, abs=1e-4)
    assert taste.signals([]).shape == (0, len(SIGNAL_NAMES))
