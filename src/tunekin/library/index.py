"""The exact nearest rows of the vector matrix, found without reading most of it.

Each vector is also stored rounded to one byte a value. A pass over those, a quarter of the memory,
gives every distance to within a known error; only the rows that it cannot rule out are measured.
"""

from typing import Any

import numpy as np
import simsimd
from numpy.typing import NDArray

from tunekin.library.records import Floats, Ids
from tunekin.library.snapshot import Snapshot

FEW_ROWS = 2048
"""Up to here, measuring every row is quicker than ruling some out."""


def rows(vectors: Floats) -> dict[str, NDArray[Any]]:
    """What is stored of these vectors, by matrix."""
    steps = np.maximum(np.abs(vectors).max(axis=1, keepdims=True) / 127, np.float32(1e-30))
    codes = np.rint(vectors / steps)
    errors = np.linalg.norm(vectors - codes * steps, axis=1)
    sizes = np.column_stack([np.einsum("ij,ij->i", vectors, vectors), steps, errors])
    return {"vectors": vectors, "codes": codes.astype(np.int8), "sizes": sizes}


def smallest(values: NDArray[Any], count: int) -> Ids:
    """Where the `count` smallest finite values are, in order. Of equals, the first comes first."""
    limit = np.partition(values, count)[count] if count < len(values) else np.inf
    places = (values <= limit if limit < np.inf else values < np.inf).nonzero()[0]
    return places[values[places].argsort(kind="stable")[:count]]


def nearest(snapshot: Snapshot, query: Floats, count: int) -> tuple[Ids, Floats]:
    """The ids of the `count` present tracks nearest to a vector, and their distances."""
    vectors, query = snapshot["vectors"], np.ascontiguousarray(query, np.float32)
    if len(vectors) > max(FEW_ROWS, 4 * count + len(snapshot.absent)):
        ids = _shortlist(snapshot, query, count)
        if len(ids) < len(vectors) / 4:
            squares = _squares(query, vectors[ids])
            best = smallest(squares, count)
            return ids[best], np.sqrt(squares[best])
    squares = _squares(query, vectors)
    squares[snapshot.absent] = np.inf
    best = smallest(squares, count)
    return best, np.sqrt(squares[best])


def _squares(query: Floats, vectors: Floats) -> Floats:
    squares = np.empty(len(vectors), np.float32)
    simsimd.sqeuclidean(query, vectors, out=squares)
    return squares


def _shortlist(snapshot: Snapshot, query: Floats, count: int) -> Ids:
    """Present tracks, ascending, among which the `count` nearest are sure to be."""
    rounded = rows(query[None])
    square, step, error = rounded["sizes"][0].tolist()
    sizes = snapshot.sizes
    # |x - q|^2 = |x|^2 - 2 x.q + |q|^2, whose last term is the same for all rows.
    rough = np.empty(snapshot.rows, np.float32)
    simsimd.dot(rounded["codes"][0], snapshot["codes"], out=rough)
    rough *= sizes.steps
    rough *= -2 * step
    rough += sizes.squares
    # By Cauchy-Schwarz, rounding x and q moves x.q by at most |dq| (|x| + |dx|) + |q| |dx|.
    slack = 2 * (error * (sizes.longest + sizes.error) + square**0.5 * sizes.error)
    slack += 1e-5 * (square + sizes.longest**2)  # float32's own rounding
    return np.flatnonzero(rough <= np.partition(rough, count)[count] + 2 * slack)
