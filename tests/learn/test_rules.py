import numpy as np

from tunekin.learn import RBM
from tunekin.learn.rules import read_rules


def test_reads_the_most_heavily_weighted_units():
    X = np.random.default_rng(0).random((200, 4))
    rbm = RBM(3, n_epochs=0).fit(X)
    rbm.components_[:] = [[4, -3, 0.1, 0], [0, 0.1, 3, 4], [9, 9, 9, 9]]
    names = ["loud", "slow", "piano", "harp"]
    first, second = read_rules(rbm, np.array([1, 100, 0]), X, names, length=2)
    assert (str(first), str(second)) == ("high harp and high piano", "high loud and low slow")
    assert first.share > second.share
    assert second.fidelity > 0.9
