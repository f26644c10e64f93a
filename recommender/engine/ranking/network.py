"""A small neural network in NumPy: two hidden layers beside a linear path.

It is trained here because the blend's loss compares films within a list, which scikit-learn's networks
cannot do, and because reasons need its gradient with respect to the signals.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

# Inputs, and a function from the network's outputs for them to the loss's gradient at those outputs.
Batch = tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]


@dataclass(frozen=True, eq=False)
class Network:
    first: np.ndarray  # (n_inputs, width)
    first_bias: np.ndarray
    second: np.ndarray  # (width, second width)
    second_bias: np.ndarray
    last: np.ndarray  # (second width,)
    linear: np.ndarray  # (n_inputs,)

    @classmethod
    def silent(cls, n_inputs: int, widths: tuple[int, int], rng: np.random.Generator) -> Network:
        """Give a random network whose output is 0 until it is trained."""
        shapes = (n_inputs, widths[0]), widths
        first, second = (
            rng.normal(0, max(shape[0], 1) ** -0.5, shape).astype(np.float32) for shape in shapes
        )
        first_bias, *rest = (np.zeros(size, np.float32) for size in (*widths, widths[1], n_inputs))
        return cls(first, first_bias, second, *rest)

    @classmethod
    def mean(cls, networks: Sequence[Network]) -> Network:
        """Lay networks side by side as one, whose output is the mean of theirs."""
        first, first_bias, second, second_bias, last, linear = zip(
            *(vars(n).values() for n in networks), strict=True
        )
        return cls(
            np.hstack(first),
            np.hstack(first_bias),
            block_diag(*second),
            np.hstack(second_bias),
            np.hstack(last) / len(networks),
            np.mean(linear, axis=0),
        )

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return self._forward(inputs)[2]

    def gradients(self, inputs: np.ndarray) -> np.ndarray:
        """Give the gradient of the output with respect to each row of inputs."""
        hidden, deep, _ = self._forward(inputs)
        return (((deep > 0) * self.last) @ self.second.T * (hidden > 0)) @ self.first.T + self.linear

    def _forward(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        hidden = inputs @ self.first
        hidden += self.first_bias
        np.maximum(hidden, 0, out=hidden)
        deep = hidden @ self.second
        deep += self.second_bias
        np.maximum(deep, 0, out=deep)
        return hidden, deep, deep @ self.last + inputs @ self.linear

    def weight_gradients(self, batch: Batch) -> list[np.ndarray]:
        """Give the gradient of the batch's loss with respect to each field, by backpropagation."""
        inputs, loss_gradient = batch
        hidden, deep, outputs = self._forward(inputs)
        at_outputs = loss_gradient(outputs)
        at_deep = np.outer(at_outputs, self.last)
        at_deep *= deep > 0
        at_hidden = at_deep @ self.second.T
        at_hidden *= hidden > 0
        ones = np.ones(len(inputs), np.float32)
        layers = (inputs, at_hidden), (hidden, at_deep)
        return [
            *(part for x, gradient in layers for part in (x.T @ gradient, ones @ gradient)),
            at_outputs @ deep,
            at_outputs @ inputs,
        ]


def trained(start: Network, batches: Iterable[Batch], n_steps: int, rate: float, decay: float) -> Network:
    """Run AdamW (Loshchilov and Hutter, 2019), with a step size that falls to nothing over `n_steps`."""
    weights = [values.copy() for values in vars(start).values()]
    network = Network(*weights)
    means, squares = ([np.zeros_like(values) for values in weights] for _ in range(2))
    for step, batch in enumerate(batches, 1):
        size = rate * min(step / 20, 1) * (1 - (step - 1) / n_steps)
        for values, gradient, mean, square in zip(
            weights, network.weight_gradients(batch), means, squares, strict=True
        ):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            values *= 1 - size * decay
            values -= size / (1 - 0.9**step) * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return network
