import numpy as np
import pytest
from scipy.io import savemat

from tunekin.learn.triplets import agrees


@pytest.fixture
def mat(tmp_path):
    """A file in the authors' layout: 30 clips in three folds. The first feature decides."""
    rng = np.random.default_rng(0)
    features, clips = rng.random((30, 6)), rng.permutation(900)[:30]
    rows = np.array([rng.choice(30, 3, replace=False) for _ in range(200)])
    rows = rows[agrees(features[:, :1], rows)]
    tests = np.empty((1, 3), object)
    for fold in range(3):
        tests[0, fold] = np.column_stack([clips[rows], np.arange(len(rows)) + 1])[fold::3]
    path = tmp_path / "authors.mat"
    savemat(path, {"sonfeatures": features, "sonindex": clips, "sontest": tests})
    return path
