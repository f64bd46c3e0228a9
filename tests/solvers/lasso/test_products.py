import os
import subprocess
import sys

import numpy as np
import pytest
from llvmlite import binding

from genopath.locations import PACKAGE
from genopath.solvers.lasso import gather, lookup, products
from genopath.solvers.lasso.instructions import LANES, ROWS, VNNI
from genopath.solvers.lasso.pages import Pages


def extreme_codes(rng, samples):
    """Random rows, and rows that fill a sum as far as any can."""
    codes = rng.integers(256, size=(40, samples), dtype=np.uint8)
    codes[0], codes[1], codes[2] = 255, 0, rng.choice([0, 255], samples)
    return codes


def gathered(codes):
    out = gather.buffer(*codes.shape)
    out[:] = 0
    out[: len(codes), : codes.shape[1]] = codes
    return out


def extreme_digits(rng, samples, row):
    """A deck, and its digits as lanes by samples. They are rounded at random."""
    vectors = rng.normal(size=(LANES, samples))
    vectors[0], vectors[1], vectors[2], vectors[3] = 1, -1, row - 127.5, vectors[3] ** 5
    errors = vectors.copy()
    decks, units = products.take_digits(errors, rng.random(samples))
    digits = np.rint((vectors - errors) / units.T)
    assert np.all(np.abs(errors) <= 1.0001 * units.T)
    assert np.abs(digits).max(axis=1).min() >= 7
    return decks[0], digits


def test_products_with_digits_are_exact():
    rng = np.random.default_rng(0)
    codes = extreme_codes(rng, products.TILE)
    deck, digits = extreme_digits(rng, products.TILE, codes[2])
    for lanes in (1, 9, 17, LANES):
        found = np.zeros((37, LANES), np.float32)
        totals, units = np.zeros((ROWS, LANES), np.int32), np.ones((1, LANES), np.float32)
        products.multiply(gathered(codes), deck[None], units, lanes, totals, found)
        expected = (codes[:37] @ digits.T).astype(np.float32)
        np.testing.assert_array_equal(found[:, :lanes], expected[:, :lanes])


def test_cross_products_and_moments_are_exact():
    samples, found = products.TILE + 50, np.zeros((37, 37))
    codes = extreme_codes(np.random.default_rng(1), samples)[:37]
    products.add_cross_products(gathered(codes), samples, 3, found)
    np.testing.assert_array_equal(np.triu(found)[:, 3:], np.triu(codes @ (codes - 128.0).T)[:, 3:])
    means, squares = gather.moments(gathered(codes)[:37], samples)
    np.testing.assert_allclose([means, squares / samples], [codes.mean(1), codes.var(1)], 1e-14)


def test_look_ups_are_exact_for_hard_calls_and_decline_other_bytes():
    if VNNI:  # Its digits are too large for the tables.
        pytest.skip("the forms for other processors cover this")
    rng = np.random.default_rng(3)
    for samples in (5, 213, lookup.MOST_SAMPLES):
        calls = 126 * rng.integers(3, size=(40, samples))
        missing = rng.random(calls.shape) < rng.uniform(0, 0.2, (40, 1))
        codes = np.where(missing, rng.integers(256, size=(40, 1)), calls).astype(np.uint8)
        codes[0], codes[1], codes[2] = 252, 0, rng.choice([0, 252], samples)
        codes[3] = np.where(np.arange(samples) < lookup.MOST_MISSING, 251, 0)
        deck, digits = extreme_digits(rng, samples, codes[2])
        patterns, found = lookup.empty(40, samples), np.zeros((40, LANES), np.float32)

        assert lookup.find_patterns(gathered(codes), 40, 126, patterns)
        lookup.multiply(patterns, 126, deck, np.ones(LANES, np.float32), found)

        np.testing.assert_array_equal(found, codes @ digits.T)
        codes[3] = 251
        fits = lookup.find_patterns(gathered(codes), 40, 126, patterns)
        assert fits == (samples <= lookup.MOST_MISSING)
        codes[3], codes[39, :2] = 0, (10, 11)
        assert not lookup.find_patterns(gathered(codes), 40, 126, patterns)


def test_gathered_rows_hold_the_chosen_samples_and_then_zeros():
    rng = np.random.default_rng(2)
    for samples, share in [(9, 0.6), (64, 1), (65, 0.5), (3000, 0.02), (5000, 0.5), (5000, 1)]:
        codes, rows = extreme_codes(rng, samples), np.flatnonzero(rng.random(samples) < share)
        codes.flags.writeable = False
        picks, features = gather.picks_of(rows, samples), np.array([39, 0, 7])
        out = gather.buffer(3, len(rows))
        gather.gather_codes(codes, Pages.of(codes), features, picks, out)
        np.testing.assert_array_equal(out[:3, : len(rows)], codes[features][:, rows])
        assert not out[:3, len(rows) : len(rows) + 64].any()


@pytest.mark.parametrize("features", ["+avx2", "+avx2,+avxvnni", "+avx2,+avx512bw", ""])
def test_the_forms_for_other_processors_are_exact_too(features):
    if not set(features.split(",")) <= {*binding.get_host_cpu_features().flatten().split(","), ""}:
        pytest.skip(f"this processor lacks {features}")
    script = f"""
import contextlib, pytest, runpy
for name, test in runpy.run_path({__file__!r}).items():
    if name.startswith("test_") and not test.__code__.co_argcount:
        with contextlib.suppress(pytest.skip.Exception):
            test()
"""
    chosen = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features}
    environment = os.environ | chosen | {"PYTHONPATH": str(PACKAGE.parent)}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
