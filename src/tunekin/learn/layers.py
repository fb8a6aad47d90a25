"""The parts that the autoencoders and the tagger share, in plain NumPy.

A logistic unit p in [0, 1] is held as u = 2p - 1 = tanh(a). The model is the same, but centred
units learn faster, and the negative log-likelihood of a target t has the gradient u - t in a.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

MOMENTUM = 0.9


@dataclass(frozen=True)
class Layer:
    """Fully connected units: weights (inputs, units) and bias (units,)."""

    weights: Floats
    bias: Floats

    @classmethod
    def random(cls, inputs: int, units: int, rng: np.random.Generator) -> Self:
        limit = np.sqrt(6 / (inputs + units))  # Glorot and Bengio, 2010
        weights = rng.uniform(-limit, limit, (inputs, units)).astype(np.float32)
        return cls(weights, np.zeros(units, np.float32))

    def __call__(self, inputs: Floats) -> Floats:
        units: Floats = inputs @ self.weights
        units += self.bias
        np.tanh(units, out=units)
        return units


def squash(values: Floats, mean: Floats, scale: Floats) -> Floats:
    """Raw columns as units. An outlier saturates, where min-max scaling would flatten the rest."""
    if values.shape[1] != len(mean):
        raise ValueError(f"X has {values.shape[1]} columns, but the model takes {len(mean)}.")
    units = np.subtract(values, mean, dtype=np.float32)
    units /= 2 * scale
    return np.tanh(units, out=units)


def probabilities(units: Floats, layers: Sequence[Layer]) -> Floats:
    """The last layer's outputs, in [0, 1]."""
    for layer in layers:
        units = layer(units)
    return np.asarray((units + 1) / 2)


class Masks:
    """Random masks that drop a share of the units and scale the rest to keep the mean.

    They are windows on one pool, since drawing each afresh costs as much as a forward pass.
    """

    def __init__(self, share: float, largest: int, rng: np.random.Generator) -> None:
        self._pool = ((rng.random(largest + 2**16) >= share) / (1 - share)).astype(np.float32)
        self._rng = rng

    def like(self, units: Floats) -> Floats:
        start = self._rng.integers(len(self._pool) - units.size)
        return self._pool[start : start + units.size].reshape(units.shape)


class Descent:
    """Gradient descent with momentum, in place."""

    def __init__(self, parameters: Sequence[Floats]) -> None:
        self._parameters = parameters
        self._velocities = [np.zeros_like(parameter) for parameter in parameters]

    def step(self, gradients: Sequence[Floats]) -> None:
        """Moves against `gradients`, which come multiplied by the learning rate."""
        for parameter, velocity, gradient in zip(
            self._parameters, self._velocities, gradients, strict=True
        ):
            velocity *= MOMENTUM
            velocity += gradient
            parameter -= velocity


def batches(count: int, size: int, rng: np.random.Generator) -> Iterator[NDArray[np.int64]]:
    """One epoch: each of `count` rows once, shuffled, in even batches of at most `size`."""
    return iter(np.array_split(rng.permutation(count), -(-count // size)))


def epochs_for(rows: int, budget: int, most: int) -> int:
    """As many epochs as show `budget` rows, so that large sets take no longer than they need."""
    return min(max(round(budget / rows), 1), most)
