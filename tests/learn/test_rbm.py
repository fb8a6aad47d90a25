import itertools

import numpy as np
import pytest
from scipy.special import expit, logsumexp
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from tunekin.learn import RBM

STATES = np.array(list(itertools.product([0.0, 1.0], repeat=5)))
PATTERNS = np.repeat([[1, 1, 0, 0, 0], [0, 0, 1, 1, 1], [1, 1, 0, 0, 1]], [40, 40, 20], axis=0)


def parameters(rbm):
    return [rbm.components_, rbm.intercept_hidden_, rbm.intercept_visible_]


def exact_likelihood(weights, hidden_bias, visible_bias, X):
    """Equation 3, by summing over every joint state."""
    hidden = np.array(list(itertools.product([0.0, 1.0], repeat=len(weights))))

    def unnormalised(visible):
        joint = visible @ weights.T @ hidden.T + hidden @ hidden_bias
        return logsumexp(joint, axis=1) + visible @ visible_bias

    return unnormalised(X).mean() - logsumexp(unnormalised(STATES))


def test_free_energy_gives_the_exact_likelihood():
    rbm = RBM(3, n_epochs=30, random_state=0).fit(PATTERNS)
    ours = -rbm.free_energy(PATTERNS).mean() - logsumexp(-rbm.free_energy(STATES))
    assert ours == pytest.approx(exact_likelihood(*parameters(rbm), PATTERNS), abs=1e-5)


def test_training_nears_the_best_possible_likelihood():
    X = np.tile(PATTERNS, (5, 1)) ^ (np.random.default_rng(0).random((500, 5)) < 0.1)
    shares = np.unique(X, axis=0, return_counts=True)[1] / len(X)
    best, uniform = shares @ np.log(shares), -5 * np.log(2)
    rbm = RBM(4, n_epochs=400, gibbs_steps=3, patience=None, random_state=0).fit(X)
    assert best - 0.1 * (best - uniform) < exact_likelihood(*parameters(rbm), X) <= best


def test_a_long_chain_steps_along_the_numerical_gradient():
    rbm = RBM(3, n_epochs=15, momentum=0, weight_cost=0, random_state=1).fit(PATTERNS)
    before = [values.astype(float) for values in parameters(rbm)]
    rbm.set_params(gibbs_steps=30, learning_rate=1).partial_fit(np.tile(PATTERNS, (400, 1)))
    for values, after in zip(before, parameters(rbm), strict=True):
        for place in np.ndindex(values.shape):
            values[place] += 1e-5
            higher = exact_likelihood(*before, PATTERNS)
            values[place] -= 1e-5
            slope = (higher - exact_likelihood(*before, PATTERNS)) / 1e-5
            assert after[place] - values[place] == pytest.approx(slope, abs=0.01)


def test_momentum_and_cost_follow_the_update_rule():
    def after(epochs, momentum=0, cost=0):
        rbm = RBM(3, n_epochs=epochs, learning_rate=0.5, momentum=momentum, weight_cost=cost)
        return rbm.set_params(random_state=0).fit(PATTERNS)

    start, plain, decayed = after(0).components_, after(1), after(1, cost=0.1)
    carried = after(2, momentum=0.9).components_ - after(2).components_
    assert carried == pytest.approx(0.9 * (plain.components_ - start), abs=1e-6)
    assert decayed.components_ == pytest.approx(plain.components_ - 0.05 * start, abs=1e-6)
    assert np.array_equal(decayed.intercept_hidden_, plain.intercept_hidden_)


def test_the_late_rate_starts_after_the_early_epochs():
    early = RBM(3, n_epochs=4, momentum=0, random_state=0).fit(PATTERNS)
    frozen = clone(early).set_params(n_epochs=9, early_epochs=4, late_learning_rate=0)
    assert np.array_equal(frozen.fit(PATTERNS).components_, early.components_)


@pytest.mark.parametrize("batch_size", [None, 7])
def test_partial_fit_and_warm_start_continue_a_fit(batch_size):
    whole = RBM(3, n_epochs=6, batch_size=batch_size, random_state=0).fit(PATTERNS)
    stepped, warm = clone(whole), clone(whole).set_params(n_epochs=2, warm_start=True)
    for _ in range(6):
        stepped.partial_fit(PATTERNS)
    warm.fit(PATTERNS).set_params(n_epochs=6).fit(PATTERNS)
    assert np.array_equal(stepped.components_, whole.components_)
    assert np.array_equal(warm.components_, whole.components_)
    other = clone(whole).set_params(random_state=1).fit(PATTERNS)
    assert not np.array_equal(other.components_, whole.components_)


def test_stops_after_more_rises_than_its_patience():
    rbm = RBM(3, learning_rate=-0.3, patience=3, random_state=0).fit(PATTERNS)
    assert len(rbm.errors_) < 100
    assert (np.diff(rbm.errors_[-5:]) > 0).all()


def test_equations_1_and_2():
    rbm = RBM(4, n_epochs=200, random_state=0).fit(PATTERNS)
    hidden = expit(PATTERNS @ rbm.components_.T + rbm.intercept_hidden_)
    visible = expit(hidden @ rbm.components_ + rbm.intercept_visible_)
    assert rbm.transform(PATTERNS) == pytest.approx(hidden, abs=1e-5)
    assert rbm.inverse_transform(hidden) == pytest.approx(visible, abs=1e-5)
    assert np.array_equal(rbm.reconstruct(PATTERNS[:80]).round(), PATTERNS[:80])


def test_a_search_prefers_the_better_reconstruction():
    shuffled = np.random.default_rng(0).permutation(PATTERNS)
    search = GridSearchCV(RBM(4, random_state=0), {"n_epochs": [1, 80]}, cv=2).fit(shuffled)
    assert search.best_params_ == {"n_epochs": 80}


@pytest.mark.parametrize("value", [-0.1, 1.1])
def test_refuses_values_outside_the_unit_range(value):
    with pytest.raises(ValueError, match=r"\[0, 1\]"):
        RBM(2).fit([[0.5, value]])
