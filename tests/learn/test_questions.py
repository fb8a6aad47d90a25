import numpy as np
import pytest

from tunekin.learn.questions import rank_trios

NONE = np.empty((0, 3), int)


def test_offers_three_different_items_of_the_pool():
    X = np.random.default_rng(0).random((40, 20))
    trios = rank_trios(X, NONE, np.arange(10, 15), np.random.default_rng(0))
    assert set(trios.ravel()) == set(range(10, 15))
    assert {len(set(trio)) for trio in trios} == {3}


def test_items_are_used_again_only_when_few_are_left():
    rng = np.random.default_rng(0)
    X, answers = rng.random((90, 20)), np.arange(60).reshape(-1, 3)
    assert (rank_trios(X, answers, np.arange(90), rng) >= 60).mean() > 0.95


@pytest.mark.parametrize("feature", [0, 1])
def test_questions_reach_along_what_the_listener_goes_by(feature):
    rng = np.random.default_rng(0)
    X, trios = rng.standard_normal((400, 2)), np.arange(180).reshape(-1, 3)
    off_centre = abs(X[trios, feature] - X[trios, feature].mean(axis=1, keepdims=True))
    answers = np.take_along_axis(trios, off_centre.argsort(axis=1), axis=1)
    best = [rank_trios(X, answers, np.arange(400), rng)[0] for _ in range(10)]
    reach = np.ptp(X[best], axis=1).mean(axis=0)
    assert reach[feature] > 1.5 * reach[1 - feature]


def test_answers_that_cancel_and_items_that_are_all_alike_still_give_trios():
    rng = np.random.default_rng(0)
    answers = np.tile([[0, 1, 2], [1, 2, 0], [2, 0, 1]], (4, 1))
    for X in (rng.random((5, 20)), np.ones((5, 20))):
        assert len(set(rank_trios(X, answers, np.arange(5), rng)[0])) == 3
