"""Fine-tuning on two tasks at once: section 2.3 of Bertin-Mahieux, Bengio and Eck (2008)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tunekin.learn.layers import Descent, Floats, Layer, Masks, batches


@dataclass(frozen=True)
class Examples:
    """The segments of both tasks. Each row's targets are NaN for the other task's tags."""

    inputs: Floats  # (segments, columns), as units
    targets: Floats  # (tracks, tags + auxiliary tags), in [0, 1] or NaN
    tracks: NDArray[np.int64]  # (segments,), rows of `targets`
    rows: NDArray[np.int64]  # the segments to learn the tags from
    auxiliary_rows: NDArray[np.int64]


@dataclass(frozen=True)
class Schedule:
    learning_rate: float
    auxiliary_share: float
    epochs: int
    batch_size: int
    noise: float
    dropout: float


def fine_tune(
    pretrained: Sequence[Layer], examples: Examples, schedule: Schedule, rng: np.random.Generator
) -> list[Layer]:
    """Copies of the pretrained layers and a new output layer, trained together.

    An epoch shows each of `examples.rows` once. Each batch is filled up with auxiliary segments.
    """
    layers = [Layer(layer.weights.copy(), layer.bias.copy()) for layer in pretrained]
    width = len(layers[-1].bias) if layers else examples.inputs.shape[1]
    layers.append(_output_layer(width, examples))
    descent = Descent([array for layer in layers for array in (layer.weights, layer.bias)])
    shares = [schedule.noise] + [schedule.dropout] * len(pretrained)
    masks = [
        Masks(share, (schedule.batch_size + 1) * len(layer.weights), rng)
        for share, layer in zip(shares, layers, strict=True)
    ]
    known = np.isfinite(examples.targets).astype(np.float32)
    targets = np.nan_to_num(2 * examples.targets - 1)
    own = max(round(schedule.batch_size * (1 - schedule.auxiliary_share)), 1)
    left = total = schedule.epochs * len(examples.rows)
    for _ in range(schedule.epochs):
        for batch in batches(len(examples.rows), own, rng):
            rows = examples.rows[batch]
            if extra := len(batch) * (schedule.batch_size - own) // own:
                rows = np.concatenate([rows, rng.choice(examples.auxiliary_rows, extra)])
            tracks = examples.tracks[rows]
            weights = known[tracks] * (schedule.learning_rate * left / total / len(rows))
            descent.step(gradients(layers, masks, examples.inputs[rows], targets[tracks], weights))
            left -= len(batch)
    return layers


def gradients(
    layers: Sequence[Layer], masks: Sequence[Masks], units: Floats, targets: Floats, weights: Floats
) -> list[Floats]:
    """Backpropagates the weighted negative log-likelihood: each layer's weights, then its bias."""
    passed = []
    for layer, source in zip(layers, masks, strict=True):
        mask = source.like(units)
        inputs = units * mask
        passed.append((layer, units, mask, inputs))
        units = layer(inputs)
    error = (units - targets) * weights
    found: list[Floats] = []
    for layer, units, mask, inputs in reversed(passed):
        found = [inputs.T @ error, error.sum(axis=0), *found]
        if layer is not layers[0]:
            error = error @ layer.weights.T
            error *= mask - inputs * units  # the mask x tanh's slope
    return found


def _output_layer(inputs: int, examples: Examples) -> Layer:
    """Starts at each tag's frequency, so the first steps leave the pretrained layers unharmed."""
    rows = np.concatenate([examples.rows, examples.auxiliary_rows])
    targets = examples.targets[np.unique(examples.tracks[rows])]
    frequency = (np.nansum(targets, axis=0) + 0.5) / (np.isfinite(targets).sum(axis=0) + 1)
    bias = np.arctanh(2 * frequency - 1).astype(np.float32)
    return Layer(np.zeros((inputs, len(bias)), np.float32), bias)
