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

Rows = dict[str, NDArray[Any]]
FIRST_ROWS = 2048
"""These are all measured, which is quicker than ruling some out."""
MOST_ROWS = 1 << 16
"""The results for a stretch of this many stay in the processor's cache."""


def rows(vectors: Floats) -> Rows:
    """What is stored of these vectors, by matrix."""
    steps = np.maximum(np.abs(vectors).max(axis=1, keepdims=True) / 127, np.float32(1e-30))
    codes = np.rint(vectors / steps)
    rounded = codes * steps
    errors = np.linalg.norm(vectors - rounded, axis=1)
    sizes = np.column_stack([np.einsum("ij,ij->i", rounded, rounded), steps, errors])
    return {"vectors": vectors, "codes": codes.astype(np.int8), "sizes": sizes}


def smallest(values: NDArray[Any], count: int) -> Ids:
    """Where the `count` smallest finite values are, in order. Of equals, the first comes first."""
    limit = np.partition(values, count)[count] if count < len(values) else np.inf
    places = (values <= limit if limit < np.inf else values < np.inf).nonzero()[0]
    return places[values[places].argsort(kind="stable")[:count]]


def nearest(snapshot: Snapshot, query: Floats, count: int) -> tuple[Ids, Floats]:
    """The ids of the `count` present tracks nearest to a vector, and their distances."""
    vectors, query = snapshot["vectors"], np.ascontiguousarray(query, np.float32)
    squares = _squares(query, vectors[:FIRST_ROWS])
    squares[snapshot.absent[: snapshot.absent.searchsorted(FIRST_ROWS)]] = np.inf
    ids = smallest(squares, count)
    squares, start = squares[ids], FIRST_ROWS
    rounded = rows(query[None]) if start < snapshot.rows else {}
    while start < snapshot.rows and count > 0:
        # The stretches grow as the nearest so far come nearer and rule out more.
        stretch = slice(start, start := start + min(3 * start, MOST_ROWS))
        radius = float(squares[-1]) ** 0.5 if len(ids) == count else np.inf
        if len(more := _within(snapshot, stretch, rounded, radius)):
            squares = np.concatenate([squares, _squares(query, vectors[more])])
            best = smallest(squares, count)
            ids, squares = np.concatenate([ids, more])[best], squares[best]
    return ids, np.sqrt(squares)


def _squares(query: Floats, vectors: Floats) -> Floats:
    squares = np.empty(len(vectors), np.float32)
    simsimd.sqeuclidean(query, vectors, out=squares)
    return squares


def _within(snapshot: Snapshot, stretch: slice, query: Rows, radius: float) -> Ids:
    """The present tracks of a stretch of rows that may be nearer to the query than `radius`."""
    square, step, error = query["sizes"][0].tolist()
    sizes, codes = snapshot.sizes, snapshot["codes"][stretch]
    # Between the rounded vectors, |x - q|^2 = |x|^2 - 2 x.q + |q|^2. The last term joins the limit.
    rough = np.empty(len(codes), np.float32)
    simsimd.dot(query["codes"][0], codes, out=rough)
    rough *= sizes.steps[stretch]
    rough *= -2 * step
    rough += sizes.squares[stretch]
    # By the triangle inequality, rounding moves a distance by at most the two vectors' errors.
    reach = radius + error
    shift = 1e-5 * (square + sizes.largest_square) - square  # with room for float32's own rounding
    near = np.flatnonzero(rough < (reach + sizes.largest_error) ** 2 + shift)
    kept: Ids = near[rough[near] < (reach + sizes.errors[stretch][near]) ** 2 + shift]
    kept += stretch.start
    return kept
