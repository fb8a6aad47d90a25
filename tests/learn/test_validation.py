import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from tunekin.learn.validation import FOLDS, assign_folds, auc_by_tag, best_thresholds

quick = settings(max_examples=30, derandomize=True, deadline=None)


def tied_scores(seed):
    rng = np.random.default_rng(seed)
    Y = np.float32([[0], [1], *rng.choice([0, 1, np.nan], (20, 1))])
    return Y, np.float32(rng.integers(0, 8, Y.shape) / 8), np.isfinite(Y)


@quick
@given(st.integers(0, 10_000))
def test_no_threshold_has_a_higher_f_score(seed):
    Y, scores, known = tied_scores(seed)

    def f(threshold):
        shown = scores[known] >= threshold
        return 2 * Y[known][shown].sum() / (shown.sum() + Y[known].sum())

    assert f(best_thresholds(Y, scores)[0]) == pytest.approx(max(map(f, scores.ravel())))


@quick
@given(st.integers(0, 10_000))
def test_auc_is_scikit_learns(seed):
    Y, scores, known = tied_scores(seed)
    assert auc_by_tag(Y, scores)[0] == pytest.approx(roc_auc_score(Y[known], scores[known]))


def test_hidden_positives_do_not_push_the_threshold_up():
    scores = np.linspace(1, 0, 400, dtype=np.float32)[:, None]
    Y = np.zeros_like(scores)
    Y[[0, 2, *range(19, 100, 10)]] = 1  # eleven examples of a tag that the first hundred have
    assert best_thresholds(Y, scores)[0] > 0.9
    assert (scores >= best_thresholds(Y, scores, np.array([True]))).sum() == 100


@quick
@given(st.integers(0, 10_000), st.integers(2, 40))
def test_folds_split_no_artist_and_skip_unlabelled_tracks(seed, artists):
    rng = np.random.default_rng(seed)
    groups, Y = np.arange(120) % artists, np.float32(rng.random((120, 3)) < 0.2)
    Y[100:] = np.nan
    folds = assign_folds(Y, groups, rng)
    assert set(folds[100:]) == {-1}
    assert len(set(zip(groups[:100], folds[:100], strict=True))) == artists
    assert set(folds[:100]) == set(range(min(artists, FOLDS)))


def test_folds_spread_rare_tags():
    Y = np.zeros((200, 2), np.float32)
    Y[:5, 0] = Y[50:55, 1] = 1
    folds = assign_folds(Y, None, np.random.default_rng(0))
    assert sorted(folds[:5]) == sorted(folds[50:55]) == list(range(FOLDS))
    assert np.ptp(np.bincount(folds)) <= 1
