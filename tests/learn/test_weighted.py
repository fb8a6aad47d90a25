"""One contract for every triplet learner, then what is particular to the paper's two."""

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, approx_fprime, minimize
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from tunekin.learn import RBM, GradientMetric, OnFeatures, SVMMetric, TripletKFold, TripletMetric
from tunekin.learn.folds import hold_out

RNG = np.random.default_rng(0)
X = RNG.random((80, 6))


def judged(count, columns):
    """Triplets from a listener who hears only these columns."""
    rows = np.array([RNG.choice(len(X), 3, replace=False) for _ in range(count)])
    wrong = deltas(rows)[:, columns].sum(axis=1) < 0
    rows[wrong] = rows[wrong][:, [0, 2, 1]]
    return rows


def deltas(rows):
    x, y, z = X[rows.T]
    return (x - z) ** 2 - (x - y) ** 2


TRAIN, TEST, OTHER = judged(300, [0, 1]), judged(300, [0, 1]), judged(300, [4, 5])


@pytest.fixture(
    params=[GradientMetric(non_negative=True), SVMMetric(), TripletMetric()],
    ids=lambda learner: type(learner).__name__,
)
def learner(request):
    return clone(request.param)


def test_learns_what_the_listener_hears(learner):
    assert (deltas(TEST).sum(axis=1) > 0).mean() < 0.75
    assert learner.fit(X, TRAIN).score(X, TEST) > 0.88


def test_transform_gives_the_learned_distance(learner):
    x, y, z = learner.fit(X, TRAIN).transform(X)[TEST.T]
    margins = ((x - z) ** 2 - (x - y) ** 2).sum(axis=1)
    assert learner.decision_function(X, TEST) == pytest.approx(margins, abs=1e-3)


def test_a_row_is_transformed_alone_as_in_company(learner):
    vectors = learner.fit(X, TRAIN).transform(X)
    assert learner.transform(X[:1]) == pytest.approx(vectors[:1], abs=1e-4)


def test_ties_count_as_wrong(learner):
    assert learner.fit(X, TRAIN).score(X, [[0, 1, 1], [2, 5, 5]]) == 0


def test_weights_say_whom_to_believe(learner):
    learner.fit(X, np.vstack([TRAIN, OTHER]), np.repeat([0.01, 1], 300))
    assert learner.score(X, OTHER) > 0.88 > learner.score(X, TRAIN)


@pytest.mark.parametrize("rows", [[[0, 1, 2]], [[0, 1, 2], [0, 2, 1]], [[0, 1, 2]] * 50])
def test_few_contradictory_or_repeated_triplets_give_finite_vectors(learner, rows):
    constant = np.column_stack([X, np.ones(len(X))])
    assert np.isfinite(learner.fit(constant, rows).transform(constant)).all()


@pytest.mark.parametrize(
    ("rows", "weights", "cause"),
    [
        ([[0, 1]], None, "shape"),
        (np.empty((0, 3)), None, "shape"),
        ([[0, 1, 80]], None, "outside X"),
        ([[0, 1, -1]], None, "outside X"),
        ([[0, 1, 2.5]], None, "whole numbers"),
        ([[0, 1, 2]], [1, 1], "weights of shape"),
        ([[0, 1, 2]], [-1], "not negative"),
    ],
)
def test_bad_triplets_are_refused(learner, rows, weights, cause):
    with pytest.raises(ValueError, match=cause):
        learner.fit(X, rows, weights)


def test_needs_fitting_first(learner):
    with pytest.raises(NotFittedError):
        learner.score(X, TEST)


def test_works_in_a_pipeline_inside_a_search(learner):
    pipeline = OnFeatures(make_pipeline(PCA(), learner), X)
    grid = {"estimator__pca__n_components": [1, 6]}
    search = GridSearchCV(pipeline, grid, cv=TripletKFold(2, random_state=0), error_score="raise")
    search.fit(TRAIN, sample_weight=np.ones(len(TRAIN)))
    assert search.best_params_ == {"estimator__pca__n_components": 6}


def test_works_after_an_rbm(learner):
    pipeline = make_pipeline(RBM(40, n_epochs=5, learning_rate=0.05, random_state=0), learner)
    assert pipeline.fit(X, TRAIN).score(X, TEST) > 0.7


@pytest.mark.parametrize("non_negative", [False, True])
def test_gradient_ascent_equals_steps_along_the_numerical_gradient(non_negative):
    rows = np.vstack([TRAIN, OTHER[:, [0, 2, 1]]])
    weights = np.ones(6)
    for _ in range(40):
        gradient = approx_fprime(weights, lambda a: (deltas(rows) @ a).mean())
        weights = weights + 2 * (gradient - 0.05 * weights)
        weights = np.maximum(weights, 0) if non_negative else weights
    metric = GradientMetric(learning_rate=2, regularization=0.05, max_iter=40)
    metric.set_params(early_stopping=False, non_negative=non_negative).fit(X, rows)
    assert metric.weights_ == pytest.approx(weights, abs=1e-5)
    assert (metric.weights_.min() < 0) != non_negative


def test_negative_weights_are_not_passed_off_as_a_distance():
    metric = GradientMetric().fit(X, TRAIN[:, [0, 2, 1]])
    with pytest.raises(ValueError, match="non_negative"):
        metric.transform(X)


@pytest.mark.parametrize("fraction", [None, 0.3])
def test_early_stopping_keeps_the_start_when_nothing_beats_it(fraction):
    rows = judged(300, list(range(6)))
    metric = GradientMetric(validation_fraction=fraction, random_state=0).fit(X, rows)
    assert metric.n_iter_ == 0
    assert metric.score(X, rows) == 1


def test_held_out_triplets_are_not_learned_from():
    learner = GradientMetric(validation_fraction=0.3, random_state=0)
    kept, _ = hold_out(TRAIN, 0.3, 0)
    steps = learner.fit(X, TRAIN).n_iter_
    alone = GradientMetric(max_iter=steps, early_stopping=False).fit(X, TRAIN[kept])
    assert steps > 0
    assert learner.weights_ == pytest.approx(alone.weights_)


def test_svm_agrees_with_a_general_qp_solver():
    rows = np.vstack([TRAIN[:30], OTHER[:15, [0, 2, 1]]])
    costs = 3 * np.random.default_rng(1).uniform(0.5, 2, len(rows))
    solution = minimize(
        lambda v: (v[:6] @ v[:6] / 2 + costs @ v[6:], np.r_[v[:6], costs]),
        np.ones(6 + len(rows)),
        jac=True,
        method="SLSQP",
        bounds=[(0, None)] * (6 + len(rows)),
        constraints=LinearConstraint(np.hstack([deltas(rows), np.eye(len(rows))]), lb=1),
        options={"ftol": 1e-10, "maxiter": 500},
    )
    weights = SVMMetric(C=3, tol=1e-7).fit(X, rows, costs / 3).weights_
    assert weights == pytest.approx(solution.x[:6], abs=2e-3)
    assert weights.min() == 0, "the bound on the weights should be active in this problem"


def test_svm_does_not_claim_convergence_at_its_cap():
    with pytest.warns(ConvergenceWarning):
        SVMMetric(max_iter=1).fit(X, TRAIN)
