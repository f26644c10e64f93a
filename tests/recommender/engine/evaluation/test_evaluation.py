import json
import weakref
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import ndcg_score

from recommender.engine.data import Prediction, Tags
from recommender.engine.evaluation import offline
from recommender.engine.evaluation.offline import Evaluator, Outcome, Slice, SplitName
from recommender.engine.evaluation.tuning import run_trial
from recommender.engine.model import fit, refit
from recommender.engine.model_files import save_model
from recommender.engine.settings import Algorithm, Measure, Settings, Transform
from tests.recommender.engine import planted

CAMPS = planted.two_camps()
FIRST_TWELVE = np.arange(CAMPS.ratings.n_members) < 12


def pilot(training_data=CAMPS):
    return fit(offline.tuning_data(training_data), Settings())


@pytest.fixture(scope="module")
def metrics():
    return offline.evaluate_split(CAMPS, FIRST_TWELVE, SplitName.LATEST, pilot())


@pytest.fixture(scope="module")
def evaluator():
    return Evaluator(fit(CAMPS, Settings()), np.arange(40.0))


def answer(picks, likes):
    hidden = planted.history(likes)
    return Outcome(np.array(picks, int), hidden, Prediction(hidden.stars, np.ones(len(hidden))))


def is_hidden(training_data, name):
    def pairs(ratings):
        return ratings.member_indices * 1000 + ratings.movie_indices

    return np.isin(pairs(training_data.ratings), pairs(offline.make_split(training_data, name).hidden))


def tagged_and_changed(mask, changed):
    """Tag every rating; if `changed`, turn the masked ones' stars upside down and reword their tags."""
    ratings = CAMPS.ratings
    stars = np.where(mask & changed, 5.5 - ratings.stars, ratings.stars).astype(np.float32)
    texts = np.where(mask & changed, "spoiler", "dusty").astype(object)
    tags = Tags(ratings.member_indices, ratings.movie_indices, ratings.times, texts)
    return replace(CAMPS, ratings=replace(ratings, stars=stars), tags=tags)


@pytest.mark.parametrize("name", SplitName)
def test_changing_hidden_ratings_and_their_tags_leaves_the_fitted_model_unchanged(
    name, tmp_path, monkeypatch
):
    class Fitted(Exception):
        pass

    def files_of_the_evaluated_model(training_data):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))

        def fit_and_stop(*arguments):
            save_model(refit(*arguments), folder)
            raise Fitted

        monkeypatch.setattr(offline, "refit", fit_and_stop)
        with pytest.raises(Fitted):
            offline.evaluate_split(training_data, FIRST_TWELVE, name, pilot(training_data))
        return {path.name: path.read_bytes() for path in folder.iterdir()}

    hidden = is_hidden(CAMPS, name)
    before = files_of_the_evaluated_model(tagged_and_changed(hidden, False))

    assert files_of_the_evaluated_model(tagged_and_changed(hidden, True)) == before
    assert files_of_the_evaluated_model(tagged_and_changed(~hidden, True)) != before


def test_tuning_sees_nothing_that_either_split_hides():
    # Members start a day apart, so that the two splits hide different ratings.
    times = CAMPS.ratings.times + planted.DAY * CAMPS.ratings.member_indices
    training_data = replace(CAMPS, ratings=replace(CAMPS.ratings, times=times))
    latest, later = (is_hidden(training_data, name) for name in SplitName)
    marked = replace(training_data.ratings, stars=np.where(latest | later, 0.5, 4).astype(np.float32))

    seen = offline.tuning_data(replace(training_data, ratings=marked)).ratings

    assert (latest & ~later).any()
    assert (later & ~latest).any()
    assert set(seen.stars) == {4}
    assert len(seen) > len(marked) / 2


def test_a_large_site_is_tuned_on_a_sample_that_holds_no_other_ratings(monkeypatch):
    monkeypatch.setattr(offline, "TUNING_RATINGS", 200)

    sample = offline.tuning_data(tagged_and_changed(is_hidden(CAMPS, SplitName.LATEST), False))

    assert 200 <= len(sample.ratings) < 215
    assert sample.ratings.stars.base is None
    assert run_trial(sample, {"setting": "ease_penalty", "candidates": [{}]})[0] > 0


def test_only_the_training_ratings_of_a_split_are_held_during_the_fit(monkeypatch):
    make_split, parts = offline.make_split, []

    def watched_split(*arguments):
        split = make_split(*arguments)
        parts.extend(weakref.ref(ratings.stars) for ratings in (split.known, split.hidden))
        return split

    def stop(step, share):
        raise InterruptedError(sum(part() is not None for part in parts))

    monkeypatch.setattr(offline, "make_split", watched_split)
    with pytest.raises(InterruptedError, match="0"):
        offline.evaluate_split(CAMPS, FIRST_TWELVE, SplitName.TIME, pilot(), stop)


def test_list_figures_by_hand_with_empty_and_short_lists_as_misses(evaluator):
    answers = [answer(range(20), [0, 7, 30])] * 5 + [answer([2], [2])] * 3 + [answer([], [2])] * 2

    found = {
        name: figure["value"]
        for name, figure in evaluator.ranking_metrics([*answers, answer([9], [])]).items()
    }

    assert found["precision@5"] == pytest.approx((5 * 1 + 3 * 1) / 5 / 10)
    assert found["precision@10"] == pytest.approx((5 * 2 + 3 * 1) / 10 / 10)
    assert found["recall@20"] == pytest.approx((5 * 2 / 3 + 3) / 10)
    first = ndcg_score([np.isin(np.arange(40), [0, 7, 30])], [-np.arange(40)], k=10)
    assert found["ndcg@10"] == pytest.approx((5 * first + 3) / 10)
    assert found["coverage"] == 10 / 40
    assert found["novelty"] == pytest.approx((5 * 4.5 + 3 * 2) / 8)


def test_a_mixed_list_is_more_diverse(evaluator):
    alike, mixed = (
        evaluator.ranking_metrics([answer(picks, [0])] * 10) for picks in (range(10), range(15, 25))
    )

    assert 0 < alike["diversity"]["value"] < mixed["diversity"]["value"] < 1


def test_novelty_and_rare_films_by_hand():
    assert offline.novelty(np.array([7, 3, 0]), 7).tolist() == [0, 1, 3]
    assert offline.rare_movies(np.array([10, 1, 0, 2, 7])).tolist() == [False, True, True, True, False]


def test_the_blend_finds_planted_tastes_that_most_popular_cannot(metrics):
    everyone = metrics["slices"][Slice.EVERYONE]

    assert everyone["hidden_ratings"] == metrics["hidden_ratings"] == 40 * 3
    assert everyone["lift"]["difference"]["low"] > 0
    assert everyone["models"]["naive_bayes"]["predictions"]["auc"] > 0.9
    assert everyone["models"].keys() == set(Algorithm)
    assert len(metrics["neighbours"]) == 2 * len(Measure) * len(Transform)


def test_slices_hold_their_members_and_say_when_they_are_too_few(metrics):
    members = {name: slice_["members"] for name, slice_ in metrics["slices"].items()}
    own = metrics["slices"][Slice.OWN]["models"]["blend"]

    assert (members["everyone"], members["own"], members["new"], members["heavy"]) == (40, 12, 40, 0)
    assert own["lists"] is not None
    assert own["predictions"] is None
    assert 0 < metrics["slices"][Slice.RARE]["hidden_ratings"] < metrics["hidden_ratings"]


def test_recent_and_unrated_films_have_slices_and_nobody_is_offered_a_film_from_their_future():
    # Ratings are from 2017. Two films of that year are only ever rated last, and ten are of 2030.
    movies = planted.catalogue(["Western"] * 20 + ["Musical"] * 20 + ["Western"] * 12)
    movies.years[40:42], movies.years[42:] = 2017, 2030
    old = CAMPS.ratings
    rows = [
        *zip(old.member_indices, old.movie_indices, old.stars, (old.times - 1.5e9) / planted.DAY, strict=True)
    ]
    data = planted.training_data(movies, rows + [(member, 40, 5, 99) for member in range(0, 40, 2)])

    slices = offline.evaluate_split(data, FIRST_TWELVE, SplitName.LATEST, pilot(data))["slices"]

    for name in (Slice.RECENT, Slice.UNRATED):
        assert slices[name]["hidden_ratings"] == 20
        assert slices[name]["models"]["blend"]["lists"]["recall@5"]["value"] == 1
        assert slices[name]["models"]["blend"]["lists"]["coverage"]["value"] == 2 / 52


def test_own_members_outside_the_sample_count_only_in_their_own_slice(monkeypatch):
    monkeypatch.setattr(offline, "SCORED_MEMBERS", 15)

    slices = offline.evaluate_split(CAMPS, np.ones(40, bool), SplitName.TIME, pilot())["slices"]

    assert (slices[Slice.EVERYONE]["members"], slices[Slice.OWN]["members"]) == (15, 40)


def test_settings_are_compared_on_the_same_members(metrics):
    assert offline.member_ndcg(CAMPS, pilot()) == metrics["member_ndcg"]


def test_only_a_clear_loss_counts_as_worse():
    scores = np.random.default_rng(0).random(50)

    assert offline.compare(scores - 0.01, scores)["worse"]
    assert not offline.compare(scores[::-1] - 0.01, scores)["worse"]
    assert offline.compare(scores[:9] - 0.5, scores[:9]) is None


@pytest.mark.parametrize("rows", [[], [(0, movie, 4, np.nan) for movie in range(6)]])
@pytest.mark.parametrize("name", SplitName)
def test_a_tiny_installation_gets_no_figures_and_no_error(rows, name):
    training_data = planted.training_data(CAMPS.movies, rows)

    metrics = offline.evaluate_split(
        training_data, np.ones(training_data.ratings.n_members, bool), name, pilot(training_data)
    )

    assert metrics["slices"][Slice.EVERYONE]["models"]["blend"] == {"lists": None, "predictions": None}
    assert json.dumps(metrics, allow_nan=False)
    assert len(offline.tuning_data(training_data).ratings) == 5 * bool(rows)
