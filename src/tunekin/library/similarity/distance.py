"""A learned distance as plain arrays, and the vectors that it gives."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tunekin.learn.facets import Facets
from tunekin.learn.triplets import Reals
from tunekin.library.records import Floats

Arrays = Mapping[str, NDArray[Any]]
Blocks = Callable[[str], Floats]
"""Gives one block, by name, of some tracks."""

# Each block's part of the variance that `TripletMetric` sees, chosen on Emotify's train split.
_SHARES = {"default": 1.0, "scores": 0.5, "descriptors": 0.2}
OURS, PAPERS = tuple(_SHARES), ("descriptors", "scores")


def joined(blocks: Blocks, names: tuple[str, ...]) -> Floats:
    return np.hstack([blocks(name) for name in names])


def balanced(blocks: Blocks) -> tuple[Floats, Floats]:
    """Our blocks side by side, each scaled to its share, and each column's scale."""
    parts = [blocks(name) for name in OURS]
    scales = []
    for name, part in zip(OURS, parts, strict=True):
        variances = part.var(axis=0)
        # Only the descriptors' columns differ in unit.
        total = variances * len(variances) if name == "descriptors" else variances.sum()
        scale = np.sqrt(_SHARES[name] / np.where(total > 1e-10, total, np.inf))
        scales.append(np.broadcast_to(scale, variances.shape))
    scale = np.concatenate(scales, dtype=np.float32)
    return np.hstack(parts) * scale, scale


def vectors(arrays: Arrays, blocks: Blocks) -> Floats:
    """Centred vectors whose Euclidean distance is the learned one."""
    if "basis" in arrays:
        facets = Facets(*(arrays[name] for name in Facets._fields))(joined(blocks, OURS))
    else:
        facets = paper_facets(arrays, joined(blocks, PAPERS))
    facets *= arrays["roots"]
    return np.asarray(facets, np.float32)


def in_unit_range(arrays: Arrays, columns: Floats) -> Floats:
    return np.asarray(np.clip((columns - arrays["low"]) * arrays["scale"], 0, 1), np.float32)


def paper_facets(arrays: Arrays, columns: Floats) -> Floats:
    """The 2014 paper's preprocessing: into [0, 1], then as they are, through PCA or an RBM."""
    values: Reals = in_unit_range(arrays, columns) @ arrays["matrix"]
    if "bias" in arrays:
        values = 0.5 + 0.5 * np.tanh((values + arrays["bias"]) / 2)  # equation 1
    return np.asarray(values - arrays["mean"], np.float32)
