"""Pairs of near vectors, in time and memory that grow about as the number of tracks does."""

import numpy as np

from tunekin.library.records import Floats, Ids

_CELL, _PROBES = 500, 10  # Up to 5,000 tracks, every cell is probed and the search is exact.
_AT_ONCE = 1 << 22  # distances


def near_pairs(vectors: Floats, radius: float, most: int) -> tuple[Ids, Floats]:
    """Rows (i, j) with i < j, and their distances: each unit vector with its `most` nearest within
    `radius`. Vectors are sorted into cells, and each looks in the cells nearest to it."""
    count = len(vectors)
    centres = vectors[np.random.default_rng(0).choice(count, -(-count // _CELL), replace=False)]
    probes, nearness = _best(vectors, centres, _PROBES)
    homes = probes[np.arange(count), nearness.argmax(axis=1)]
    members = _by_cell(homes, len(centres))
    askers = _by_cell(probes.ravel(), len(centres))
    found = []
    for inside, asking in zip(members, askers, strict=True):
        if len(inside):
            rows = asking // probes.shape[1]
            places, cosines = _best(vectors[rows], vectors[inside], most + 1, 1 - radius**2 / 2)
            row, rank = np.nonzero((cosines > -np.inf) & (inside[places] != rows[:, None]))
            found.append((rows[row], inside[places[row, rank]], cosines[row, rank]))
    first, second, cosine = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((-cosine, first))
    order = order[np.arange(len(order)) - np.searchsorted(first[order], first[order]) < most]
    pairs = np.sort(np.column_stack([first[order], second[order]]), axis=1)
    _, once = np.unique(pairs[:, 0] * count + pairs[:, 1], return_index=True)
    return pairs[once], np.sqrt(np.maximum(2 - 2 * cosine[order][once], 0))


def _best(queries: Floats, vectors: Floats, count: int, least: float = -2) -> tuple[Ids, Floats]:
    """Each query's `count` largest cosines and their places. Any below `least` is -infinity."""
    count = min(count, len(vectors))
    places = np.zeros((len(queries), count), np.int64)
    cosines = np.full(places.shape, -np.inf, np.float32)
    step = _AT_ONCE // len(vectors) + 1
    for start in range(0, len(queries), step):
        block = queries[start : start + step] @ vectors.T
        rows = np.flatnonzero(block.max(axis=1) >= least)
        places[start + rows] = np.argpartition(block[rows], -count, axis=1)[:, -count:]
        cosines[start + rows] = block[rows[:, None], places[start + rows]]
    cosines[cosines < least] = -np.inf
    return places, cosines


def _by_cell(cells: Ids, count: int) -> list[Ids]:
    """For each cell, the places that name it."""
    return np.split(np.argsort(cells), np.cumsum(np.bincount(cells, minlength=count))[:-1])
