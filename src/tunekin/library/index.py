"""The nearest rows of the vector matrix."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tunekin.library.records import Floats, Ids
from tunekin.library.snapshot import Snapshot


def rows(vectors: Floats) -> dict[str, NDArray[Any]]:
    """What is stored of these vectors, by matrix."""
    return {"vectors": vectors, "norms": np.einsum("ij,ij->i", vectors, vectors)[:, None]}


def smallest(values: NDArray[Any], count: int) -> Ids:
    """Where the `count` smallest finite values are, in order."""
    places = np.arange(len(values))
    if count < len(values):
        places = np.sort(np.argpartition(values, count)[:count])
    places = places[np.isfinite(values[places])]
    return places[np.argsort(values[places], kind="stable")]


def nearest(snapshot: Snapshot, query: Floats, count: int) -> tuple[Ids, Floats]:
    """The ids of the `count` present tracks nearest to a vector, and their distances."""
    vectors = snapshot["vectors"]
    rough = snapshot["norms"][:, 0] - vectors @ (2 * query)
    rough[snapshot.absent] = np.inf
    ids = smallest(rough, count + 16)
    # Expanding the square loses digits, so the shortlist is measured again by differences.
    distances = np.linalg.norm(vectors[ids] - query, axis=1)
    order = np.lexsort((ids, distances))[:count]
    return ids[order], distances[order]
