"""One contract for both taggers, then what is particular to each."""

from functools import partial

import numpy as np
import pytest
from scipy.special import logit
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import cross_val_score

from tunekin.learn import DenoisingAutoencoder, KernelTagger, Tagger, kernel_tagger
from tunekin.learn.scorers import directions, from_arrays
from tunekin.learn.validation import mean_auc

small = partial(Tagger, (16, 8), epochs=25, batch_size=64, noise=0.2, dropout=0.2, random_state=0)


def tracks(count, seed=0, tags=(0, 1)):
    """One to four segments each. A tag is the sign of a hidden cause."""
    rng = np.random.default_rng(seed)
    causes, mixing = rng.normal(size=(count, 3)), np.random.default_rng(99).normal(size=(3, 12))
    X = [row + rng.normal(0, 0.3, (rng.integers(1, 5), 12)) for row in causes @ mixing]
    return X, np.float32(causes[:, tags] > 0.3)


@pytest.fixture(params=["network", "kernel"])
def tagger(request):
    if request.param == "kernel":
        return KernelTagger(sharpnesses=[1], penalties=[1], random_state=0)
    return small(learning_rates=[0.3], pretrain=False)


def test_learns_tags_of_unseen_tracks(tagger):
    unseen, truth = tracks(200, seed=1)
    scores = tagger.fit(*tracks(150)).predict_proba(unseen)
    assert (scores.shape, scores.dtype) == ((200, 2), np.float32)
    assert 0 <= scores.min() < scores.max() <= 1
    assert tagger.score(unseen, truth) > 0.95
    assert (tagger.predict(unseen) == truth).mean() > 0.85
    assert np.array_equal(from_arrays(tagger.scorer_.arrays())(unseen), scores)


def test_the_seed_decides(tagger):
    X, Y = tracks(40)
    one, same, other = (clone(tagger).set_params(random_state=s).fit(X, Y) for s in (1, 1, 2))
    assert np.array_equal(one.predict_proba(X), same.predict_proba(X))
    assert not np.array_equal(one.predict_proba(X), other.predict_proba(X))


def test_unknown_is_not_absent(tagger):
    X, Y = tracks(300)
    Y[60:, 0] = np.nan
    unseen, truth = tracks(200, seed=1)
    assert tagger.fit(X, Y).predict_proba(unseen)[truth[:, 0] == 1, 0].mean() > 0.65


def test_held_out_scores_know_nothing_of_their_artist(tagger):
    rng = np.random.default_rng(0)
    artists = np.arange(600) % 150
    X, Y = rng.normal(size=(150, 100))[artists], np.float32(rng.random((150, 4)) < 0.5)[artists]

    def agreement(groups):
        scores = tagger.fit(X, Y, groups).held_out_scores_
        return np.corrcoef(scores[np.isfinite(scores)], Y[np.isfinite(scores)])[0, 1]

    assert abs(agreement(artists)) < 0.2 < 0.4 < agreement(None)


def test_a_tag_of_one_artist_is_learned_but_not_checked(tagger):
    X, Y = tracks(150)
    tagger.fit(X, Y, np.where(Y[:, 0] == 1, -1, np.arange(150)))
    assert np.isnan(tagger.held_out_scores_[:, 0]).all()
    assert (tagger.predict(X)[:, 0] == Y[:, 0]).mean() > 0.9


def test_works_on_vectors_in_scikit_learns_validation(tagger):
    X, Y = tracks(200)
    assert cross_val_score(tagger, np.array([track[0] for track in X]), Y, cv=2).min() > 0.85


@pytest.mark.parametrize(
    ("X", "Y", "message"),
    [
        ([[1.0], [np.nan]], [[0], [1]], "finite"),
        ([[1.0], [2.0]], [[0], [2]], r"\[0, 1\]"),
        ([[1.0], [2.0]], [[0]], "1 rows for 2 tracks"),
        ([[1.0], [2.0]], [[0, np.nan], [1, np.nan]], "unknown for every track"),
        ([[1.0]], [[1]], "two groups"),
        ([], [], "at least one track"),
    ],
)
def test_bad_input_is_refused(tagger, X, Y, message):
    with pytest.raises(ValueError, match=message):
        tagger.fit(X, Y)


def test_prediction_needs_a_fit_to_the_same_columns(tagger):
    with pytest.raises(NotFittedError):
        tagger.predict(np.ones((2, 12)))
    with pytest.raises(ValueError, match="5 columns"):
        tagger.fit(*tracks(20)).predict(np.ones((2, 5)))


def test_the_search_keeps_the_lowest_error_and_drops_the_auxiliary_outputs():
    X, Y = tracks(80)
    steps = []
    tagger = small(learning_rates=[1e-5, 0.3], auxiliary_shares=[0.2, 0.6], threshold_folds=2)
    tagger.fit(X, Y, auxiliary=tracks(60, 2, (0, 1, 2)), progress=lambda *step: steps.append(step))
    errors = tagger.validation_errors_
    assert len(set(errors.values())) == 4
    assert errors[0.3, tagger.auxiliary_share_] == min(errors.values())
    assert tagger.learning_rate_ == 0.3
    assert np.array_equal(np.isfinite(tagger.held_out_scores_[:, 0]), tagger.folds_ < 2)
    assert steps == [(done, 7) for done in range(1, 8)]
    pooled = tagger.predict_proba(X[0]).mean(axis=0)
    assert tagger.predict_proba(X).shape == Y.shape
    assert tagger.predict_proba(X)[0] == pytest.approx(pooled, abs=1e-6)


def test_fine_tuning_starts_from_the_autoencoder_given():
    autoencoder = DenoisingAutoencoder((7,), epochs=1).fit(np.concatenate(tracks(50, 3)[0]))
    tagger = small(learning_rates=[1e-9]).fit(*tracks(20), autoencoder=autoencoder)
    assert tagger.scorer_.layers[0].weights == pytest.approx(autoencoder.layers_[0].weights)


def test_the_kernel_search_finds_the_telling_columns_with_few_landmarks():
    X, Y = tracks(300)
    X = np.hstack([np.random.default_rng(5).normal(size=(300, 12)), [track[0] for track in X]])
    tagger = KernelTagger(np.repeat(np.eye(2), 12, axis=1), landmarks=40, random_state=0)
    assert tagger.fit(X[:200], Y[:200]).weighting_ == 1
    assert tagger.score(X[200:], Y[200:]) > 0.95


def test_rare_tags_borrow_from_their_kin():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 40))
    Y = np.float32((X[:, [0]] > 0.5) & (rng.random((900, 20)) < 0.2))
    alone, together = (
        KernelTagger(sharpnesses=[1], sharings=sharings, random_state=0).fit(X[:150], Y[:150])
        for sharings in ([0], [0, 0.3])
    )
    assert together.sharing_ == 0.3
    assert together.score(X[150:], Y[150:]) > alone.score(X[150:], Y[150:]) + 0.03


def test_a_rare_tag_is_penalised_more_without_touching_a_common_one():
    X, Y = tracks(200)
    Y[np.flatnonzero(Y[:, 1])[5:], 1] = 0
    tagger = KernelTagger(sharpnesses=[1], penalties=[1], sharings=[0], random_state=0)
    assert kernel_tagger._rarity(Y).tolist() == [1, 9]
    both = clone(tagger).fit(X, Y).predict_proba(X)
    for tag in range(2):
        alone = clone(tagger).fit(X, Y[:, [tag]]).predict_proba(X)
        assert np.corrcoef(logit(alone[:, 0]), logit(both[:, tag]))[0, 1] > 0.9999


def test_sharing_leaks_no_held_out_label():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(100, 60)), np.float32(rng.random((100, 80)) < 0.2)
    tagger = KernelTagger(sharpnesses=[1], penalties=[1], sharings=[1], random_state=0).fit(X, Y)
    assert mean_auc(Y, tagger.held_out_scores_) == pytest.approx(0.5, abs=0.04)


def test_the_kernel_tagger_is_kernel_ridge_regression():
    X, Y = tracks(60)
    X = np.array([track[0] for track in X])
    tagger = KernelTagger(sharpnesses=[2], penalties=[0.5], sharings=[0], random_state=0).fit(X, Y)
    points = directions(np.tanh((X - X.mean(0)) / X.std(0) / 2), 1)
    centring = np.eye(60) - 1 / 60
    gram = centring @ np.exp(2 * points @ points.T) @ centring / np.expm1(2)
    expected = KernelRidge(0.5, kernel="precomputed").fit(gram, Y - Y.mean(0)).predict(gram)
    found = np.arctanh(2 * tagger.predict_proba(X) - 1)
    assert np.corrcoef(found[:, 0], expected[:, 0])[0, 1] > 0.9999
