"""Vector code gives NumPy's answers, on this processor and on those with fewer instructions."""

import os
import platform
import subprocess
import sys

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexing.engine import codes, layers, vectors

SEEDS = st.integers(0, 2**32)


@numba.njit
def _products(numbers, probes):
    packed, leaf = np.zeros((len(numbers), 8), np.int16), np.empty(16, np.int32)
    for row in range(len(numbers)):
        codes.pack(numbers[row], packed[row])
    codes.unsigned_products(packed, 1, probes, 2, leaf)
    nine = 8, 7, 6, 5, 4, 3, 2, 1, 0
    signed = [codes.nine_products(packed, 1, probes, nine, flip) for flip in (False, True)]
    return codes.products(packed, 1, probes, 2), leaf, signed


@given(SEEDS)
def test_products_of_codes_and_probes(seed):
    rng = np.random.default_rng(seed)
    numbers = rng.normal(0, rng.choice([1, 9]), (17, 64)).astype(np.float32)
    probes = rng.normal(0, rng.choice([24, 999]), (9, 64)).clip(-127, 127).astype(np.int8)
    terms = (2 * np.floor(numbers).clip(-2, 1) + 1)[:, None] * probes
    even, odd = terms[..., :48].sum(axis=2), terms[..., 48:].sum(axis=2)
    pair, leaf, signed = _products(numbers, probes)
    assert pair == (even[1, 2], odd[1, 2])
    assert np.array_equal(leaf, (even + abs(odd))[1:, 2])
    assert np.array_equal(signed, [(even + odd)[1, ::-1], (even - odd)[1, ::-1]])


@given(st.integers(1, 40), st.integers(1, 64), st.integers(1, 24), SEEDS)
def test_a_layer_in_bytes_is_the_product_of_floats(outputs, width, rows, seed):
    rng = np.random.default_rng(seed)
    weights, bias = rng.uniform(-1, 1, (outputs, width)), rng.random(outputs)
    inputs = rng.choice(np.array([0, 1, 100, 255, 255], np.uint8), (24, 64))
    units, out = rng.random(24, np.float32) / 255, np.empty((24, 48), np.float32)
    layers.apply_layer(layers.make_layer(weights, bias), inputs, units, rows, out)
    expected = (inputs[:, :width] * units[:, None]) @ weights.T + bias
    np.testing.assert_allclose(
        out[:rows, :outputs], expected[:rows], atol=0.016 * width**0.5 + 0.02
    )


@numba.njit
def _thumbnail(plane, top, left, other):
    square = np.empty((1, 64), np.uint8)
    vectors.copy_square(plane, top, left, 8, square)
    ones = vectors.count_ones(vectors.above_mean(square))
    return square[0], ones, vectors.moments(square, 0, other, 1)


@given(st.integers(0, 12), st.integers(0, 22), SEEDS)
def test_thumbnails_are_cut_and_summed(top, left, seed):
    rng = np.random.default_rng(seed)
    plane, other = (rng.integers(256, size=size, dtype=np.uint8) for size in ((20, 30), (2, 64)))
    a, b = plane[top : top + 8, left : left + 8].ravel().astype(int), other[1].astype(int)
    square, ones, sums = _thumbnail(plane, top, left, other)
    assert np.array_equal(square, a) and ones == (a > a.mean()).sum()
    assert sums == (a.sum(), b.sum(), a @ a, b @ b, a @ b)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="Others have only the plain code.")
@pytest.mark.parametrize("features", ["", "+avx2"])
def test_older_processors(features):
    older = {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": features}
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "product"]
    run = subprocess.run(command, env=os.environ | older, capture_output=True, text=True)
    assert "2 passed" in run.stdout, run.stdout
