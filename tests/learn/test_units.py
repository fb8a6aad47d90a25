import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from tunekin.learn import units

SIZES = st.sampled_from([1, 5, 63, 64, 65, 130])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(SIZES, SIZES, SIZES, st.sampled_from([0, 0.02, 0.3, 1]))
def test_products_equal_numpys_at_any_shape_and_density(rows, inner, columns, density):
    rng = np.random.default_rng(0)
    left = rng.random((rows, inner), np.float32) * (rng.random((rows, inner)) < density)
    right = rng.standard_normal((inner, columns), np.float32)
    product = units.product(left, right)
    np.testing.assert_allclose(product, left @ right, atol=1e-4)
    expected = right - 0.01 * left.T @ product
    units.add_outer(right, -0.01, left, product)
    np.testing.assert_allclose(right, expected, atol=1e-3)


def test_logistic_has_five_digits():
    inputs = np.linspace(-200, 200, 4001, dtype=np.float32)
    values = units.logistic(inputs[None] - 3, np.full(len(inputs), 3, np.float32))[0]
    np.testing.assert_allclose(values, expit(inputs), atol=1e-5)


@pytest.mark.parametrize("probability", [0, 0.001, 0.25, 1])
def test_over_all_bits_a_unit_is_on_as_often_as_its_probability(probability):
    bits = np.arange(2**16, dtype=np.uint16)
    states = units.sample(np.full((256, 256), probability, np.float32), bits)
    assert states.sum() == round(probability * 2**16)
