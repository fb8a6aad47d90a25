import numpy as np
from scipy.spatial.distance import pdist, squareform

from tunekin.library.duplicates import neighbours


def units(rows):
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


def test_a_small_search_is_exact():
    vectors = units(np.random.default_rng(0).standard_normal((1200, 6)))
    distances = squareform(pdist(vectors))
    pairs, found = neighbours.near_pairs(vectors, 0.25, 50)
    assert pairs.tolist() == np.argwhere(np.triu(distances <= 0.25, 1)).tolist()
    np.testing.assert_allclose(found, distances[tuple(pairs.T)], atol=1e-4)


def test_a_search_by_cells_finds_planted_pairs(monkeypatch):
    monkeypatch.setattr(neighbours, "_CELL", 20)
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((2000, 64))
    vectors = units(np.vstack([rows, rows[:300] + 0.3 * rng.standard_normal((300, 64))]))
    pairs, _ = neighbours.near_pairs(vectors, 0.5, 10)
    assert pairs.tolist() == [[row, row + 2000] for row in range(300)]


def test_a_crowd_of_equal_vectors_gives_few_pairs_that_hold_them_all():
    pairs, _ = neighbours.near_pairs(units(np.ones((700, 4))), 0.5, 10)
    assert len(pairs) <= 7000
    assert set(pairs.ravel()) == set(range(700))
