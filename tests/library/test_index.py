import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tunekin.library import index
from tunekin.library.snapshot import Snapshot


def snapshot_of(vectors, present):
    snapshot = Snapshot.__new__(Snapshot)
    snapshot.rows, snapshot.ids, snapshot._arrays = len(vectors), present, index.rows(vectors)
    return snapshot


@pytest.fixture(autouse=True)
def _many_stretches(monkeypatch):
    monkeypatch.setattr(index, "FIRST_ROWS", 8)
    monkeypatch.setattr(index, "MOST_ROWS", 500)


SHAPES = {
    "round": lambda rng, x: x,
    "far from the origin": lambda rng, x: x + 100,
    "of many lengths": lambda rng, x: x * rng.lognormal(size=(len(x), 1)),
    "one loud column": lambda rng, x: x * np.r_[300, np.ones(x.shape[1] - 1)],
    "in tight clusters": lambda rng, x: x[np.arange(len(x)) % 30] + 0.003 * x,
    "all zero": lambda rng, x: 0 * x,
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("rows", "width"), [(5, 256), (3000, 1), (3000, 70)])
def test_nearest_is_exact(shape, rows, width):
    rng = np.random.default_rng(0)
    vectors = SHAPES[shape](rng, rng.normal(size=(rows, width))).astype(np.float32)
    present = np.flatnonzero(rng.random(rows) < 0.8)
    snapshot = snapshot_of(vectors, present)
    for query in vectors[:5]:
        ids, distances = index.nearest(snapshot, query, 10)
        true = np.linalg.norm(vectors.astype(float) - query, axis=1)
        assert np.isin(ids, present).all()
        np.testing.assert_allclose(distances, true[ids], rtol=1e-5)
        np.testing.assert_allclose(distances, np.sort(true[present])[:10], rtol=1e-5)


def test_the_codes_rule_out_most_rows(monkeypatch):
    def counting(query, vectors):
        measured.append(len(vectors))
        return squares(query, vectors)

    squares, measured = index._squares, []
    monkeypatch.setattr(index, "_squares", counting)
    vectors = np.random.default_rng(0).normal(size=(5000, 64)).astype(np.float32)
    index.nearest(snapshot_of(vectors, np.arange(5000)), vectors[0], 10)
    assert sum(measured) < 500


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from([-1.0, 0.0, 2.5, np.inf])), st.integers(0, 9))
def test_smallest_is_the_start_of_a_stable_sort(values, count):
    order = sorted((value, place) for place, value in enumerate(values) if value < np.inf)
    assert index.smallest(np.array(values), count).tolist() == [p for _, p in order[:count]]
