"""Fits the within-track projection and the default space. Neither uses a label."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from tunekin.features import projections
from tunekin.features.catalog import BLOCKS

Rows = dict[str, np.ndarray]


class Shape(NamedTuple):
    """How one part of the default space is made from its block."""

    weight: float  # its share of the squared distance
    within: float  # how far the ways in which one track's segments differ are played down
    storage: float  # likewise, the ways in which codecs and sample rates move a track
    whitening: float  # from 0, which leaves the leading directions strongest, to 1


# Chosen on the train split, with `python -m training.tune`.
SHAPES = {
    "embedding": Shape(1.0, 3, 10, 0),
    "signature": Shape(0.3, 3, 10, 0.5),
    "projection": Shape(0.2, 3, 10, 0),
    "texture": Shape(0.2, 0, 10, 0),
}
_SIZE = len(BLOCKS["projection"])
_IN_MIXED_UNITS = ("projection", "texture")


class Scatter(NamedTuple):
    """One block's second moments, after dividing its columns by `scale`."""

    centre: np.ndarray
    scale: np.ndarray
    between: np.ndarray  # of the tracks' means
    within: np.ndarray  # of segments about their track's mean
    storage: np.ndarray  # of the moves that storing a track caused


def scatter(part: str, tracks: list[Rows], stored: list[Rows]) -> Scatter:
    clean, moved = (
        [projections.source(part, rows) for rows in group] for group in (tracks, stored)
    )
    means = np.array([rows.mean(axis=0) for rows in clean], np.float64)
    centre, spread = means.mean(axis=0), means.std(axis=0) + 1e-6
    if part not in _IN_MIXED_UNITS:
        spread[:] = np.sqrt(np.mean(spread**2))
    deviations = (
        means - centre,
        np.concatenate([rows - rows.mean(axis=0) for rows in clean]),
        np.array([(b - a[: len(b)]).mean(axis=0) for a, b in zip(clean, moved, strict=True)]),
    )
    return Scatter(centre, spread, *((d / spread).T @ (d / spread) / len(d) for d in deviations))


def reshaping(scatter: Scatter, shape: Shape) -> np.ndarray:
    """The directions in which tracks differ most, against what should not count, as columns.

    Linear discriminant analysis, with each track as a class.
    """
    ignored = np.eye(len(scatter.centre))
    ignored += shape.within * scatter.within + shape.storage * scatter.storage
    ratios, vectors = eigh(scatter.between, ignored)
    ratios, vectors = ratios[::-1][:_SIZE], vectors[:, ::-1][:, :_SIZE]
    spread = np.sqrt(ratios + 0.1 * ratios.mean())
    return vectors / scatter.scale[:, None] / spread**shape.whitening


def track_means(tracks: list[Rows]) -> Rows:
    return {name: np.array([rows[name].mean(axis=0) for rows in tracks]) for name in tracks[0]}


def fit(tracks: list[Rows], stored: list[Rows]) -> Rows:
    """The arrays of projections.npz, from each track's rows and those of its stored copy."""
    maps = {}
    for part, shape in SHAPES.items():
        moments = scatter(part, tracks, stored)
        maps[f"{part}.centre"] = moments.centre
        maps[f"{part}.matrix"] = reshaping(moments, shape)
    joined = projections.default_input(track_means(tracks), maps)
    weights = np.concatenate(
        [np.full(maps[f"{p}.matrix"].shape[1], SHAPES[p].weight ** 0.5) for p in projections.PARTS]
    )
    axes = eigh(np.cov((joined * weights).T))[1][:, ::-1]
    maps["default.centre"] = joined.mean(axis=0)
    maps["default.matrix"] = weights[:, None] * axes[:, : len(BLOCKS["default"])]
    return {name: array.astype(np.float32) for name, array in maps.items()}
