"""The two fixed maps that training/ fits: the within-track projection and the default space."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from tunekin.audio import Floats
from tunekin.features.catalog import N_LAGS, N_PITCHES, WEIGHTS

DEFAULT_PARTS = ("embedding", "signature", "projection", "texture")


@cache
def _shipped() -> dict[str, Floats]:
    with np.load(WEIGHTS / "projections.npz") as arrays:
        return {name: array.astype(np.float32) for name, array in arrays.items()}


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)
    return scaled


def projection_input(rows: Mapping[str, Floats]) -> Floats:
    """What the projection is made from: everything but the autocorrelation, which is noisy."""
    constant_q, _, mfcc = np.split(rows["aggregate"], [2 * N_PITCHES, 2 * N_PITCHES + N_LAGS], -1)
    return np.concatenate([rows["texture"], constant_q, mfcc, rows["covariance"]], axis=-1)


def apply(name: str, values: Floats, maps: Mapping[str, Floats] | None = None) -> Floats:
    maps = maps or _shipped()
    return (values - maps[f"{name}.centre"]) @ maps[f"{name}.matrix"]


def default_input(blocks: Mapping[str, Floats], maps: Mapping[str, Floats] | None = None) -> Floats:
    """The parts side by side, each reshaped by its own map and scaled to unit length."""
    return np.concatenate(
        [unit(apply(part, blocks[part], maps)) for part in DEFAULT_PARTS], axis=-1
    )


def default_vector(
    blocks: Mapping[str, Floats], maps: Mapping[str, Floats] | None = None
) -> Floats:
    """A unit vector. The default distance is the Euclidean distance between two of them."""
    return unit(apply("default", default_input(blocks, maps), maps))
