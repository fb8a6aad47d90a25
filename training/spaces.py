"""Fits the within-track projection and the default space. Neither uses a label."""

import numpy as np
from scipy.linalg import eigh

from tunekin.features import projections
from tunekin.features.catalog import BLOCKS

Rows = dict[str, np.ndarray]

# For each part of the default space: its weight in the squared distance, and how far it is
# whitened (0 not at all, 1 fully). Chosen with `python -m training.tune`.
PARTS = {
    "embedding": (1.0, 0.0),
    "signature": (0.2, 0.0),
    "projection": (0.6, 0.0),
    "texture": (0.3, 0.5),
}
SHRINKAGE = 0.1


def _directions(covariance: np.ndarray, against: np.ndarray | None = None):
    values, vectors = eigh(covariance, against)
    return values[::-1].clip(0), vectors[:, ::-1]


def within_track(tracks: list[np.ndarray], size: int, shrinkage: float = SHRINKAGE):
    """The directions that differ most between tracks and least between one track's segments.

    Linear discriminant analysis, with each track as a class. Returns (centre, matrix).
    """
    means = np.array([track.mean(axis=0) for track in tracks], np.float64)
    residuals = np.concatenate([track - track.mean(axis=0) for track in tracks])
    scale = residuals.std(axis=0) + 1e-6
    within = (1 - shrinkage) * np.cov((residuals / scale).T) + shrinkage * np.eye(len(scale))
    ratios, vectors = _directions(np.cov((means / scale).T), within)
    # Unscaled, the first few directions would drown the rest.
    return means.mean(axis=0), vectors[:, :size] / scale[:, None] / ratios[:size] ** 0.25


def whitening(values: np.ndarray, power: float, standardise: bool):
    scale = values.std(axis=0) + 1e-6 if standardise else np.ones(values.shape[1])
    variances, vectors = _directions(np.cov((values / scale).T))
    floor = 0.1 * variances.mean()
    return values.mean(axis=0), vectors / scale[:, None] / (variances + floor) ** (power / 2)


def track_blocks(tracks: list[Rows], maps: Rows) -> Rows:
    """The blocks that the default space is made from, a row a track."""
    means = {name: np.array([rows[name].mean(axis=0) for rows in tracks]) for name in tracks[0]}
    source = projections.projection_input(means)
    return means | {"projection": projections.apply("within_track", source, maps)}


def fit(tracks: list[Rows], parts: dict[str, tuple[float, float]] = PARTS) -> Rows:
    """The arrays of projections.npz, from each track's rows."""
    maps = {}

    def keep(name: str, fitted: tuple[np.ndarray, np.ndarray]) -> None:
        maps[f"{name}.centre"], maps[f"{name}.matrix"] = (a.astype(np.float32) for a in fitted)

    sources = [projections.projection_input(rows) for rows in tracks]
    keep("within_track", within_track(sources, len(BLOCKS["projection"])))
    blocks = track_blocks(tracks, maps)
    for part, (_, power) in parts.items():
        keep(part, whitening(blocks[part], power, standardise=part == "texture"))
    weights = np.concatenate(
        [np.full(len(BLOCKS[part]), parts[part][0] ** 0.5) for part in projections.DEFAULT_PARTS]
    )
    joined = projections.default_input(blocks, maps)
    _, vectors = _directions(np.cov((joined * weights).T))
    keep("default", (joined.mean(axis=0), weights[:, None] * vectors[:, : len(BLOCKS["default"])]))
    return maps
