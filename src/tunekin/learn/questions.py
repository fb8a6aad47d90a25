"""Which odd-one-out question to ask next."""

import numpy as np
from numpy.typing import ArrayLike

from tunekin.learn.triplet_metric import TripletMetric
from tunekin.learn.triplets import Indices, Reals, answers_to_triplets

_COMPONENTS = 16
_CANDIDATES = 50
_REUSE = 5.0  # An item's quirks come back in each question about it, so that these teach less.
_FIRST_ANSWERS = 10  # Fewer say too little to steer by.
_SIDES = np.array([-0.1, 0.3, 1.0])  # what a trio's shortest, middle and longest sides are worth
_DISPUTED = 0.15  # Only a trio that the plain distance answers otherwise can show a gain.


def rank_trios(
    X: Reals, answers: Indices, pool: Indices, rng: np.random.Generator, skipped: ArrayLike = ()
) -> Indices:
    """Trios of `pool`, (n, 3) rows of X, the most instructive first.

    `answers` are the rows (first, second, odd one out) so far, and `skipped` the items of questions
    left unanswered. The best trios are of items not yet asked about, and reach far along what the
    listener seems to go by: there the sound decides the answer, and not what the features miss.
    """
    plain = points = _leading(X, rng)
    if len(answers) >= _FIRST_ANSWERS:
        sketch = TripletMetric(rescale=False, n_axes=3, random_state=0)
        points = sketch.fit(points, answers_to_triplets(answers)).transform(points)
    uses = np.bincount(np.append(answers, skipped).astype(int), minlength=len(X))[pool]
    # The three largest of these keys are three different items, each likelier the less it was used.
    keys = rng.gumbel(size=(_CANDIDATES, len(pool))) - _REUSE * uses
    trios = pool[keys.argpartition(-3)[:, -3:]]
    sides, plain_sides = (
        np.linalg.norm(p[trios] - p[np.roll(trios, 1, axis=1)], axis=2) for p in (points, plain)
    )
    disputed = sides.argmin(axis=1) != plain_sides.argmin(axis=1)
    ranked: Indices = trios[np.argsort(-np.sort(sides) @ _SIDES * (1 + _DISPUTED * disputed))]
    return ranked


def _leading(X: Reals, rng: np.random.Generator) -> Reals:
    """Each row in the leading components, which a few rounds of iteration find."""
    centred = (X - X.mean(axis=0)).astype(np.float32, copy=False)
    basis = rng.standard_normal((X.shape[1], _COMPONENTS), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(centred.T @ (centred @ basis)).Q
    points: Reals = centred @ basis
    return points
