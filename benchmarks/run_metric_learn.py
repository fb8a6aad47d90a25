"""Runs metric-learn in a process of its own, since it needs scikit-learn below 1.8. Install both:

pip install --target scratch/metric-learn --no-deps metric-learn "scikit-learn<1.8"
"""

import os
import pickle
import subprocess
import sys
import time

INSTALLED = "scratch/metric-learn"


def fit(name: str, options: dict, X, train_sets: list) -> list[tuple]:
    """For each set of triplets, X under the distance that SCML or LSML learns, and CPU seconds."""
    done = subprocess.run(
        [sys.executable, "-W", "ignore", "-P", __file__],
        input=pickle.dumps((name, options, X, train_sets)),
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": INSTALLED},
        check=True,
    )
    return pickle.loads(done.stdout)


def _serve() -> None:
    import metric_learn

    name, options, X, train_sets = pickle.load(sys.stdin.buffer)
    columns = [0, 1, 2] if name == "SCML" else [0, 1, 0, 2]  # LSML compares two pairs
    results = []
    for triplets in train_sets:
        start = time.process_time()
        model = getattr(metric_learn, name)(**options).fit(X[triplets[:, columns]])
        seconds = time.process_time() - start
        results.append((model.transform(X), seconds))
    pickle.dump(results, sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
