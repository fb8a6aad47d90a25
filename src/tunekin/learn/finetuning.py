"""Fine-tuning on two tasks at once: section 2.3 of Bertin-Mahieux, Bengio and Eck (2008)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tunekin.learn.layers import Floats, Layer, batches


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
    widths = [examples.inputs.shape[1], *(len(layer.bias) for layer in layers)]
    dropped = [schedule.noise, *[schedule.dropout] * len(pretrained), 0]
    counts = [max(round(n * (1 - share)), 1) for n, share in zip(widths, dropped, strict=True)]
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
            kept = [np.sort(rng.permutation(n)[:k]) for n, k in zip(widths, counts, strict=True)]
            descend(layers, kept, examples.inputs[rows], targets[tracks], weights)
            left -= len(batch)
    return layers


def descend(
    layers: Sequence[Layer],
    kept: Sequence[NDArray[np.int64]],
    inputs: Floats,
    targets: Floats,
    weights: Floats,
) -> None:
    """One step, in place, down the negative log-likelihood of the targets, each times its weight.

    Only the `kept` inputs and units of each layer take part, scaled to stand in for the others.
    The whole batch drops the same ones, so their weights cost no arithmetic.
    """
    units = inputs.take(kept[0], axis=1)
    passed = []
    for layer, (sources, sinks) in zip(layers, pairwise(kept), strict=True):
        places = sources[:, None] * len(layer.bias) + sinks
        part, gain = layer.weights.take(places), len(layer.weights) / len(sources)
        passed.append((layer, sinks, places, part, gain, units))
        units = Layer(part * gain, layer.bias[sinks])(units)
    error = (units - targets) * weights
    for layer, sinks, places, part, gain, units in reversed(passed):
        layer.bias[sinks] -= error.sum(axis=0)
        error *= gain
        layer.weights.ravel()[places] = part - units.T @ error
        if layer is not layers[0]:
            error = error @ part.T
            error *= 1 - units * units  # tanh's slope


def _output_layer(inputs: int, examples: Examples) -> Layer:
    """Starts at each tag's frequency, so the first steps leave the pretrained layers unharmed."""
    rows = np.concatenate([examples.rows, examples.auxiliary_rows])
    targets = examples.targets[np.unique(examples.tracks[rows])]
    frequency = (np.nansum(targets, axis=0) + 0.5) / (np.isfinite(targets).sum(axis=0) + 1)
    bias = np.arctanh(2 * frequency - 1).astype(np.float32)
    return Layer(np.zeros((inputs, len(bias)), np.float32), bias)
