"""The owner's own tags. This module applies a stored tagger, and needs only NumPy."""

from collections.abc import Sequence

import numpy as np

from tunekin.learn.scorers import from_arrays
from tunekin.library.batch import Batch
from tunekin.library.records import Floats, Model

MIN_EXAMPLES = 5


def apply(model: Model, batch: Batch) -> Floats:
    """Scores (tracks, tags) in [0, 1], for the tags in `model.meta["tags"]`."""
    read = track_segments if model.meta["by_segment"] else track_vectors
    return from_arrays(model.arrays)(read(batch, model.meta["blocks"]))[:, model.meta["outputs"]]


def track_vectors(batch: Batch, blocks: Sequence[str]) -> Floats:
    """The blocks side by side, (tracks, columns)."""
    return np.hstack([batch.blocks(name) for name in blocks])


def track_segments(batch: Batch, blocks: Sequence[str]) -> list[Floats]:
    """The blocks side by side, (segments, columns) for each track."""
    parts = [batch.segments(name) for name in blocks]
    return np.split(np.hstack([part.values for part in parts]), parts[0].offsets[1:-1])
