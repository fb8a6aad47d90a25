"""Tracks with any number of segments each, as one array. NumPy only."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tunekin.learn.layers import Floats

Tracks = Floats | Sequence[Floats]
"""An entry for each track: one vector (columns,), or its segments (segments, columns)."""


@dataclass(frozen=True)
class Segments:
    values: Floats  # (segments, columns), track after track
    counts: NDArray[np.int64]  # (tracks,)

    @classmethod
    def of(cls, tracks: Tracks) -> Self:
        if hasattr(tracks, "shape"):  # a data frame would iterate over its column names
            tracks = np.asarray(tracks)
        parts = [np.atleast_2d(track) for track in tracks]
        counts = np.array([len(part) for part in parts], np.int64)
        if not parts or not counts.all():
            raise ValueError("X needs at least one track, and each track at least one segment.")
        values = np.concatenate(parts, dtype=np.float32)
        if values.ndim != 2 or not np.isfinite(values).all():
            raise ValueError("Each track in X must be a finite vector, or a matrix of segments.")
        return cls(values, counts)

    def rows(self, chosen: NDArray[np.bool_]) -> NDArray[np.int64]:
        """The rows of the tracks that the mask `chosen` selects."""
        return np.flatnonzero(np.repeat(chosen, self.counts))

    def means(self) -> Floats:
        return self.pool(self.values) if self.counts.max() > 1 else self.values

    def pool(self, scores: Floats) -> Floats:
        """A row for each segment to the mean row of each track."""
        sums = np.add.reduceat(scores, np.cumsum(self.counts) - self.counts)
        return (sums / self.counts[:, None]).astype(np.float32)
