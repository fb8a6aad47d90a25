from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

from tunekin.learn import finetuning
from tunekin.learn.autoencoder import negative_log_likelihood
from tunekin.learn.finetuning import Examples, Schedule, descend, fine_tune
from tunekin.learn.layers import Layer, probabilities


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.lists(st.integers(1, 4), min_size=2, max_size=4))
def test_gradients_match_numerical_ones_with_soft_and_unknown_targets(seed, widths):
    rng = np.random.default_rng(seed)
    inputs, targets = rng.uniform(-1, 1, (8, widths[0])), rng.random((8, widths[-1]))
    known = rng.random(targets.shape) < 0.8
    kept = [np.flatnonzero(rng.permutation(width) != 1) for width in widths[:-1]]
    kept.append(np.arange(widths[-1]))
    sizes = np.ravel([(a * b, b) for a, b in pairwise(widths)])

    def layers(flat):
        parts = np.split(flat, np.cumsum(sizes)[:-1])
        pairs = zip(parts[::2], parts[1::2], strict=True)
        return [Layer(weights.reshape(-1, len(bias)), bias) for weights, bias in pairs]

    def loss(flat):
        units = inputs
        for layer, some in zip(layers(flat), kept, strict=False):
            mask = np.isin(np.arange(units.shape[1]), some)
            units = layer(units * mask / mask.mean())
        return negative_log_likelihood(np.where(known, targets, np.nan), (units + 1) / 2)

    flat = rng.normal(0, 0.3, sizes.sum())
    stepped = layers(flat.copy())
    descend(stepped, kept, inputs, 2 * targets - 1, known / known.sum())
    after = np.concatenate([a.ravel() for layer in stepped for a in (layer.weights, layer.bias)])
    assert flat - after == pytest.approx(approx_fprime(flat, loss), abs=1e-5)


def two_tasks():
    inputs = np.random.default_rng(0).uniform(-1, 1, (400, 4)).astype(np.float32)
    targets = np.full((400, 2), np.nan, np.float32)
    targets[:300, 0], targets[300:, 1] = 0.2 + 0.6 * (inputs[:300, 0] > 0), inputs[300:, 1] > 0
    return Examples(inputs, targets, np.arange(400), np.arange(300), np.arange(300, 400))


@pytest.mark.parametrize("share", [0, 0.25, 0.5])
def test_every_batch_mixes_the_tasks_in_the_set_proportion(monkeypatch, share):
    seen = []

    def spy(layers, kept, inputs, targets, weights):
        seen.append((weights[:, 1] > 0).mean())

    monkeypatch.setattr(finetuning, "descend", spy)
    fine_tune([], two_tasks(), Schedule(0.1, share, 1, 40, 0, 0), np.random.default_rng(0))
    assert seen
    assert seen == pytest.approx([share] * len(seen), abs=0.01)


def test_both_tasks_are_learned_and_the_pretrained_layer_is_left_as_it_was():
    examples, rng = two_tasks(), np.random.default_rng(0)
    pretrained = Layer.random(4, 16, rng)
    before = pretrained.weights.copy()
    layers = fine_tune([pretrained], examples, Schedule(0.5, 0.5, 30, 64, 0, 0), rng)
    outputs = probabilities(examples.inputs, layers)
    assert ((outputs > 0.5) == (examples.inputs[:, :2] > 0)).mean() > 0.95
    assert np.median(outputs[examples.inputs[:, 0] > 0, 0]) == pytest.approx(0.8, abs=0.07)
    assert np.array_equal(pretrained.weights, before)
