"""The owner's sense of "alike": questions, training and explanations.

The library calls `apply` and `refit`. Applying a distance needs NumPy alone.
"""

from typing import TYPE_CHECKING

from tunekin.library.batch import Batch
from tunekin.library.records import Floats, Model
from tunekin.library.similarity import distance

if TYPE_CHECKING:
    from tunekin.library.core import Library


def apply(model: Model, batch: Batch) -> Floats:
    return distance.vectors(model.arrays, batch.blocks)


def refit(library: "Library", model: Model) -> Model:
    """The distance learned again on the current tags, or `model` itself if that would hurt."""
    from tunekin.library.similarity.training import refit

    return refit(library, model)
