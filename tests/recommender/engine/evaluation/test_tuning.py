import json
from dataclasses import replace

import numpy as np
import pytest

from recommender.engine.data import Tags
from recommender.engine.evaluation import tuning
from recommender.engine.evaluation.tuning import run_trial, tune
from recommender.engine.settings import Settings
from tests.recommender.engine.planted import shelf_walkers, two_camps


def test_trials_travel_as_json_and_tell_candidates_apart():
    data, seen = shelf_walkers(n_members=40), []

    def elsewhere(trials):
        for trial in json.loads(json.dumps(trials)):
            seen.append((trial, json.loads(json.dumps(run_trial(data, trial)))))
            yield seen[-1][1]

    tune(data, {}, map_trials=elsewhere)

    telling = {trial["setting"] for trial, scores in seen if len(set(scores)) > 1}
    assert telling == {"ease_penalty", "sequence_penalty"}
    assert all(len(scores) == len(trial["candidates"]) and min(scores) > 0 for trial, scores in seen)


def favouring(gain, **wanted):
    return lambda trials: [
        [
            1 + gain * sum(tried[name] == value for name, value in wanted.items())
            for tried in trial["candidates"]
        ]
        for trial in trials
    ]


def test_clear_winners_are_taken_unless_the_admin_fixed_that_setting():
    judge = favouring(0.1, ease_penalty=800, sequence_penalty=100)

    tuned = tune(two_camps(), {"sequence_penalty": 3}, map_trials=judge)

    assert tuned == Settings(ease_penalty=800, sequence_penalty=3)


def test_a_gain_that_rests_on_one_member_does_not_count(monkeypatch):
    standing, lucky, steady = np.full((3, 40), 0.1)
    lucky[0], steady[:] = 1, 0.11
    monkeypatch.setattr(tuning, "_member_ndcg", lambda *_: [standing, lucky, steady])

    scores = run_trial(two_camps(), {"setting": "ease_penalty", "candidates": [{}] * 3})

    assert lucky.mean() > steady.mean()
    assert scores[1] < scores[0] < scores[2]


def test_a_sample_of_a_large_site_may_leave_out_those_who_tagged(monkeypatch):
    monkeypatch.setattr(tuning, "MOST_RATINGS", 200)
    everyone = np.arange(40, dtype=np.int32)
    data = replace(two_camps(), tags=Tags(everyone, everyone, np.zeros(40), np.full(40, "bleak", object)))

    assert run_trial(data, {"setting": "ease_penalty", "candidates": [{}]})[0] > 0


def test_a_household_keeps_the_defaults():
    assert tune(two_camps(n_members=4), {}, map_trials=favouring(1, ease_penalty=800)) == Settings()


def test_settings_survive_json_and_ignore_retired_names():
    chosen = Settings(measure="dice", shrinkage=0)

    assert Settings.from_dict(json.loads(json.dumps(chosen.to_dict())) | {"retired": 1}) == chosen


@pytest.mark.parametrize(
    "bad",
    [
        {"measure": "euclid"},
        {"head_size": 10.5},
        {"head_size": "10"},
        {"shrinkage": -1},
        {"shrinkage": float("nan")},
        {"blend_networks": True},
    ],
)
def test_a_bad_setting_is_refused_by_name(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        Settings.from_dict(bad)
