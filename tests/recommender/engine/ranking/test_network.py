"""Backpropagation, checked by finite differences."""

from functools import partial

import numpy as np
import pytest
from scipy.special import log_softmax

from recommender.engine.ranking.blend import softmax_gradient
from recommender.engine.ranking.network import Network

STEP = 1e-6
RNG = np.random.default_rng(0)
INPUTS, GAINS, OFFSETS = RNG.normal(size=(9, 5)), RNG.random(9), RNG.normal(size=9)


@pytest.fixture
def network():
    rng = np.random.default_rng(1)
    return Network(
        *(rng.normal(size=values.shape) for values in vars(Network.silent(5, (4, 3), rng)).values())
    )


def finite_differences(function, values):
    gradient = np.zeros_like(values)
    for cell in np.ndindex(values.shape):
        values[cell] += STEP
        above = function()
        values[cell] -= 2 * STEP
        gradient[cell] = (above - function()) / (2 * STEP)
        values[cell] += STEP
    return gradient


def test_the_gradient_of_the_listwise_loss_at_every_weight(network):
    def loss():
        scores = network(INPUTS) + OFFSETS
        return -GAINS @ np.concatenate([log_softmax(scores[:4]), log_softmax(scores[4:])])

    found = network.weight_gradients((INPUTS, partial(softmax_gradient, GAINS, OFFSETS, np.array([4, 5]))))

    for gradient, weights in zip(found, vars(network).values(), strict=True):
        np.testing.assert_allclose(gradient, finite_differences(loss, weights), atol=1e-5)


def test_the_gradient_of_the_output_at_every_input(network):
    inputs = INPUTS.copy()

    expected = finite_differences(lambda: network(inputs).sum(), inputs)

    np.testing.assert_allclose(network.gradients(inputs), expected, atol=1e-5)


def test_networks_side_by_side_give_the_mean_of_their_outputs(network):
    other = Network(*(values[::-1] for values in vars(network).values()))

    np.testing.assert_allclose(Network.mean([network, other])(INPUTS), (network(INPUTS) + other(INPUTS)) / 2)
