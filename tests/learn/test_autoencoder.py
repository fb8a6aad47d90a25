import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tunekin.learn import DenoisingAutoencoder
from tunekin.learn.autoencoder import negative_log_likelihood, reconstruction_gradients
from tunekin.learn.layers import Layer, Masks, probabilities


def low_rank(rows, seed=0):
    causes = np.random.default_rng(seed).normal(size=(rows, 3))
    return causes @ np.random.default_rng(99).normal(size=(3, 20)) * 50 + 1000, causes


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.integers(1, 5), st.integers(1, 4))
def test_gradients_match_numerical_ones(seed, width, units):
    rng = np.random.default_rng(seed)
    clean = rng.uniform(-1, 1, (6, width))
    noisy = clean * Masks(0.3, clean.size, rng).like(clean)

    def layers(flat):
        weights, bias, back = np.split(flat, [width * units, (width + 1) * units])
        weights = weights.reshape(width, units)
        return Layer(weights, bias), Layer(weights.T, back)

    def loss(flat):
        return width * negative_log_likelihood((clean + 1) / 2, probabilities(noisy, layers(flat)))

    flat = rng.normal(0, 0.4, width * units + units + width)
    found = reconstruction_gradients(*layers(flat), clean, noisy, rate=1)
    assert np.concatenate(found, axis=None) == pytest.approx(approx_fprime(flat, loss), abs=1e-5)


def test_training_improves_the_reconstruction_of_unseen_rows():
    X, unseen = low_rank(400)[0], low_rank(100, seed=1)[0]
    before, after = (
        DenoisingAutoencoder((16, 8), epochs=epochs, random_state=0).fit(X) for epochs in (0, 60)
    )
    assert after.score(unseen) > before.score(unseen) + 0.04
    codes = after.transform(unseen)
    assert (codes.shape, codes.dtype) == ((100, 8), np.float32)
    assert 0 <= codes.min() < codes.max() <= 1


def test_codes_keep_what_causes_the_data_inside_a_pipeline():
    X, causes = low_rank(400)
    steps = DenoisingAutoencoder((16, 8), random_state=0), StandardScaler(), LogisticRegression()
    model = make_pipeline(*steps)
    assert model.fit(X[:300], causes[:300, 0] > 0).score(X[300:], causes[300:, 0] > 0) > 0.9


def test_a_stream_trains_like_an_array():
    X = low_rank(300)[0].astype(np.float32)
    whole = DenoisingAutoencoder((8,), epochs=2, random_state=3).fit(X)
    streamed = DenoisingAutoencoder((8,), epochs=2, random_state=3).fit_stream(lambda: [X])
    assert np.array_equal(whole.transform(X), streamed.transform(X))


def test_a_stream_is_never_held_whole():
    def read():
        rng = np.random.default_rng(0)
        return (rng.random((1000, 50), np.float32) for _ in range(100))

    tracemalloc.start()
    DenoisingAutoencoder((8, 4), epochs=1, random_state=0).fit_stream(read)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100 * 1000 * 50 * 4 / 5


@pytest.mark.parametrize(
    ("chunks", "message"), [([], "no rows"), ([np.array([[1, np.nan], [2, 3]])], "NaN")]
)
def test_bad_streams_are_refused(chunks, message):
    with pytest.raises(ValueError, match=message):
        DenoisingAutoencoder().fit_stream(lambda: chunks)
