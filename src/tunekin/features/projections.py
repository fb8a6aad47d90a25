"""The fixed maps that training/ fits: the within-track projection and the default space.

Each takes `means`: a track's measurements, averaged over its segments.
"""

from collections.abc import Mapping
from functools import cache

import numpy as np

from tunekin.audio import Floats
from tunekin.features.catalog import N_LAGS, N_PITCHES, WEIGHTS

Arrays = Mapping[str, Floats]
PARTS = ("embedding", "signature", "projection", "texture")


@cache
def _shipped() -> Arrays:
    with np.load(WEIGHTS / "projections.npz") as arrays:
        return dict(arrays)


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)
    return scaled


def source(part: str, means: Arrays) -> Floats:
    """What a part is made from. The projection leaves out the autocorrelation, which is noisy."""
    if part != "projection":
        return means[part]
    constant_q, _, mfcc = np.split(means["aggregate"], [2 * N_PITCHES, 2 * N_PITCHES + N_LAGS], -1)
    return np.concatenate([means["texture"], constant_q, mfcc, means["covariance"]], axis=-1)


def _mapped(name: str, values: Floats, maps: Arrays) -> Floats:
    return (values - maps[f"{name}.centre"]) @ maps[f"{name}.matrix"]


def projection(means: Arrays) -> Floats:
    return _mapped("projection", source("projection", means), _shipped())


def default_input(means: Arrays, maps: Arrays) -> Floats:
    """The parts side by side, each reshaped by its own map and scaled to unit length."""
    return np.concatenate([unit(_mapped(p, source(p, means), maps)) for p in PARTS], axis=-1)


def default_vector(means: Arrays) -> Floats:
    """A unit vector. The default distance is the Euclidean distance between two of them."""
    return unit(_mapped("default", default_input(means, _shipped()), _shipped()))
