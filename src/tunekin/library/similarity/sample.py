"""A few tracks that stand for the library, so that work on them takes as long at any size."""

import numpy as np

from tunekin.library.records import Ids
from tunekin.library.store import Store


def sample(store: Store, count: int, rng: np.random.Generator) -> Ids:
    ids = store.filled().ids
    return ids if len(ids) <= count else np.sort(rng.choice(ids, count, replace=False))
