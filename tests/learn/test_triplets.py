from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tunekin.learn import TripletKFold, triplets, votes_to_triplets

trios = st.lists(st.integers(0, 5), min_size=3, max_size=3, unique=True)
ballots = st.lists(st.tuples(trios, st.tuples(*[st.integers(0, 4)] * 3)), min_size=1, max_size=8)


@given(ballots)
@settings(derandomize=True, max_examples=60, deadline=None)
def test_votes_net_out_as_counting_by_hand_does(rows):
    counts = Counter()
    for trio, votes in rows:
        for odd, count in zip(trio, votes, strict=True):
            i, j = (item for item in trio if item != odd)
            counts.update({(i, j, odd): count, (j, i, odd): count})
    net = {(a, c, f): count - counts[a, f, c] for (a, c, f), count in counts.items()}
    found, weights = votes_to_triplets(*zip(*rows, strict=True))
    assert dict(zip(map(tuple, found.tolist()), weights, strict=True)) == {
        triplet: count for triplet, count in net.items() if count > 0
    }


@pytest.mark.parametrize("kept", [0, 10**6])
def test_deltas_are_equation_12_whether_kept_or_streamed(kept, monkeypatch):
    monkeypatch.setattr(triplets, "_KEPT", kept)
    monkeypatch.setattr(triplets, "_CHUNK", 28)
    rng = np.random.default_rng(0)
    X, rows = rng.random((9, 4)), rng.integers(9, size=(30, 3))
    weights, coefficients = rng.random(4), rng.random(30)
    x, y, z = X[rows.T]
    expected, deltas = (x - z) ** 2 - (x - y) ** 2, triplets.Deltas(X, rows)
    assert deltas.margins(weights) == pytest.approx(expected @ weights)
    assert deltas.total(coefficients) == pytest.approx(coefficients @ expected)


@pytest.mark.parametrize("by", ["triplet", "clip"])
def test_folds_test_each_triplet_once_and_leak_nothing(by):
    rng = np.random.default_rng(0)
    rows, _ = votes_to_triplets(rng.integers(150, size=(60, 3)), rng.integers(5, size=(60, 3)))
    folds = list(TripletKFold(5, by=by, random_state=0).split(rows))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(rows)))
    for train, test in folds:
        assert not set(map(frozenset, rows[train])) & set(map(frozenset, rows[test]))
        assert bool(set(rows[train].flat) & set(rows[test].flat)) == (by == "triplet")


def test_folds_by_clip_say_when_nothing_is_left_to_train_on():
    with pytest.raises(ValueError, match="share too many"):
        list(TripletKFold(2, by="clip").split([[0, 1, 2], [0, 1, 3]]))
