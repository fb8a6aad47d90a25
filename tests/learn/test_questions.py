import numpy as np

from tunekin.learn.questions import rank_trios

NONE = np.empty((0, 3), int)


def test_offers_three_different_items_of_the_pool():
    X = np.random.default_rng(0).random((40, 20))
    trios = rank_trios(X, NONE, np.arange(10, 15), np.random.default_rng(0))
    assert set(trios.ravel()) == set(range(10, 15))
    assert {len(set(trio)) for trio in trios} == {3}


def test_turns_to_what_has_not_been_asked_about():
    """Two families of items, which differ among themselves in different features."""
    rng = np.random.default_rng(0)
    X = np.kron(np.eye(2), np.ones((100, 4))) * rng.standard_normal((200, 8))
    for asked_about in (0, 1):
        asked = 100 * asked_about + rng.integers(50, size=(300, 3))
        best = rank_trios(X, asked, np.r_[50:100, 150:200], rng)[:10]
        assert (best // 100 != asked_about).mean() > 0.7
