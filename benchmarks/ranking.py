"""Scores for a matrix of distances, one a query, and their bootstrap over artists."""

from collections.abc import Callable, Sequence

import numpy as np


def _order(distances: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    return np.argsort(np.where(hidden, np.inf, distances), axis=1, kind="stable")


def _same(values: Sequence) -> np.ndarray:
    return np.array(values)[:, None] == np.array(values)


def precision_at_5(distances: np.ndarray, labels: Sequence, artists: Sequence) -> np.ndarray:
    """The share of the five nearest that have the query's label, its own artist left out."""
    nearest = _order(distances, _same(artists))[:, :5]
    return np.take_along_axis(_same(labels), nearest, 1).mean(axis=1)


def artist_reciprocal_rank(distances: np.ndarray, artists: Sequence) -> np.ndarray:
    """1 / the rank of the first clip by the query's artist; NaN where there is none."""
    order = _order(distances, np.eye(len(artists), dtype=bool))[:, :-1]
    hits = np.take_along_axis(_same(artists), order, 1)
    return np.where(hits.any(axis=1), 1 / (1 + hits.argmax(axis=1)), np.nan)


def resampled(groups: Sequence, statistic: Callable, draws: int = 1000) -> np.ndarray:
    """`statistic(rows)` over draws of whole groups. Every call makes the same draws."""
    members = [np.flatnonzero(np.array(groups) == group) for group in sorted(set(groups))]
    picks = np.random.default_rng(0).integers(len(members), size=(draws, len(members)))
    return np.array([statistic(np.concatenate([members[i] for i in pick])) for pick in picks])


def interval(estimate: float, draws: np.ndarray, sign: str = "+") -> str:
    low, high = np.nanpercentile(draws, [2.5, 97.5])
    return f"{estimate:{sign}.3f} ({low:{sign}.3f} to {high:{sign}.3f})"
