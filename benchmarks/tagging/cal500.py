"""The paper's system beside the probes on CAL500's own features, in ten folds."""

import numpy as np
from scipy import stats
from sklearn.model_selection import KFold

from benchmarks.datasets import DATA
from benchmarks.report import table
from benchmarks.tagging.paper import MODELS
from benchmarks.tagging.tasks import COMPARISON, intervals, measure, predict, spread

FEATURES = 68


def comparisons():
    X, Y = np.hsplit(np.loadtxt(DATA / "cal500" / "cal500", np.float32, delimiter=","), [FEATURES])
    folds = list(KFold(10, shuffle=True, random_state=0).split(X))
    ours = None
    for name, make in MODELS.items():
        found = np.array(
            [
                measure(Y[test], predict(make(seed).fit(X[train], Y[train]), X[test]))
                for seed, (train, test) in enumerate(folds)
            ]
        )
        if ours is None:
            ours, leads = found, ["", ""]
        else:
            paired = stats.ttest_rel(ours, found).confidence_interval()
            leads = intervals((ours - found).mean(axis=0), *paired)
        yield ["CAL500", name, *spread(found), *leads]


if __name__ == "__main__":
    table(COMPARISON, comparisons())
