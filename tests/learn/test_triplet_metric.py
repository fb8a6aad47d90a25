import tracemalloc

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.exceptions import ConvergenceWarning

from tunekin.learn import TripletMetric, triplets
from tunekin.learn.likelihood import Objective, Space

X = np.random.default_rng(0).standard_normal((300, 30))


def judged(taste, count, seed):
    rows = np.random.default_rng(seed).integers(len(taste), size=(count, 3))
    wrong = ~triplets.agrees(taste, rows)
    rows[wrong] = rows[wrong][:, [0, 2, 1]]
    return rows[triplets.agrees(taste, rows)]


@pytest.mark.parametrize("streamed", [False, True])
def test_the_gradient_is_the_numerical_one(streamed, monkeypatch):
    if streamed:
        monkeypatch.setattr(triplets, "_KEPT", 0)
        monkeypatch.setattr(triplets, "_CHUNK", 200)
    rng = np.random.RandomState(0)
    space = Space(X[:, :5], rng.rand(5) / 5, X[:, 5:8], rng.randn(5, 3) / 2, rng.rand(3))
    objective = Objective(space, judged(X, 40, 0)[:30], rng.rand(30), n_axes=2, strength=0.7)
    point = objective.first_guess(rng)[0] + rng.rand(18) / 2
    numerical = approx_fprime(point, lambda parameters: objective(parameters)[0], 1e-7)
    assert objective(point)[1] == pytest.approx(numerical, abs=1e-4)


def test_finds_one_column_among_many_whatever_their_units():
    raw = X * np.logspace(-3, 3, 30) + 100
    metric = TripletMetric(rank=4, random_state=0).fit(raw, judged(X[:, [2]], 200, 0))
    assert metric.score(raw, judged(X[:, [2]], 1000, 1)) > 0.93
    assert metric.weights_.min() >= 0


def test_axes_learn_what_no_weighting_of_columns_can():
    taste = X @ np.random.default_rng(1).standard_normal((30, 2))
    train, test = judged(taste, 1500, 0), judged(taste, 1000, 1)
    assert TripletMetric(n_axes=0).fit(X, train).score(X, test) < 0.7
    assert TripletMetric(random_state=0).fit(X, train).score(X, test) > 0.9


def test_stays_with_a_start_that_fits():
    metric = TripletMetric(start=np.arange(10), rescale=False, random_state=0)
    metric.fit(X, judged(X[:, :10], 100, 0))
    assert metric.score(X, judged(X[:, :10], 1000, 1)) > 0.9


def test_a_weight_counts_as_repeats_and_opposites_cancel():
    rows = judged(X[:, :3], 60, 0)
    repeated = np.vstack([rows, rows[:10], rows[:10], rows[10:20, [0, 2, 1]]])
    weights = np.r_[np.full(10, 3), np.zeros(10), np.ones(len(rows) - 20)]
    first = TripletMetric(random_state=0).fit(X, repeated)
    second = TripletMetric(random_state=0).fit(X, rows, weights)
    assert np.array_equal(first.weights_, second.weights_)


@pytest.mark.parametrize("features", [np.ones((5, 3)), X[:3], X[:, :1]], ids=["flat", "few", "one"])
def test_constant_few_or_single_features_give_finite_vectors(features):
    assert np.isfinite(TripletMetric().fit(features, [[0, 1, 2]]).transform(features)).all()


def test_many_triplets_need_no_triplets_by_features_matrix(monkeypatch):
    monkeypatch.setattr(triplets, "_KEPT", 2**18)
    wide = np.random.default_rng(0).random((200, 400), np.float32)
    rows = judged(wide[:, :2], 40_000, 0)
    tracemalloc.start()
    with pytest.warns(ConvergenceWarning):
        TripletMetric(rank=4, max_iter=1).fit(wide, rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(rows) * wide[0].nbytes / 4
