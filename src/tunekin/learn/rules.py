"""Rules read from an RBM's hidden units: what a distance on them compares."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tunekin.learn.rbm import RBM
from tunekin.learn.triplets import Reals


@dataclass(frozen=True)
class Rule:
    """A hidden unit is on when the features in `high` are high and those in `low` are low."""

    unit: int
    share: float  # of the mean squared distance
    high: tuple[str, ...]
    low: tuple[str, ...]
    fidelity: float  # correlation of the unit with these features' part of its input

    def __str__(self) -> str:
        return " and ".join([*(f"high {n}" for n in self.high), *(f"low {n}" for n in self.low)])


def read_rules(
    rbm: RBM, weights: Reals, X: Reals, names: Sequence[str], *, count: int = 5, length: int = 4
) -> list[Rule]:
    """Rules for the `count` units that weigh most in a distance with these `weights`.

    X is the RBM's input and `names` its columns. A rule holds the `length` features that move its
    unit most.
    """
    hidden = rbm.transform(X)
    shares = np.maximum(weights, 0) * hidden.var(axis=0)
    rules = []
    for unit in np.argsort(-shares)[: min(count, np.count_nonzero(shares))]:
        pull = rbm.components_[unit] * X.std(axis=0)
        top = np.argsort(-np.abs(pull))[:length]
        fidelity = np.corrcoef(X[:, top] @ rbm.components_[unit, top], hidden[:, unit])[0, 1]
        high, low = (tuple(names[i] for i in top if sign * pull[i] > 0) for sign in (1, -1))
        rules.append(
            Rule(int(unit), float(shares[unit] / shares.sum()), high, low, float(fidelity))
        )
    return rules
