import os
import subprocess
import sys

import numpy as np
import pytest
from llvmlite import binding

from genopath.locations import PACKAGE
from genopath.solvers.lasso import gather, products
from genopath.solvers.lasso.instructions import LANES
from genopath.solvers.lasso.pages import Pages


def extreme_codes(rng, samples):
    """Random rows, and rows that fill a sum as far as any can."""
    codes = rng.integers(256, size=(40, samples), dtype=np.uint8)
    codes[0], codes[1], codes[2] = 255, 0, rng.choice([0, 255], samples)
    return codes


def test_products_with_digits_are_exact():
    rng = np.random.default_rng(0)
    codes, totals = extreme_codes(rng, products.TILE), np.empty((40, LANES), np.int32)
    vectors = rng.normal(size=(LANES, products.TILE))
    vectors[0], vectors[1], vectors[2], vectors[3] = 1, -1, codes[2] - 127.5, vectors[3] ** 5
    errors = vectors.copy()

    decks, units = products.take_digits(errors)
    products.multiply(codes, 40, decks[0], totals)

    digits = np.rint((vectors - errors) / units.T)
    np.testing.assert_array_equal(totals, codes @ digits.T)
    assert np.all(np.abs(errors) <= 0.5001 * units.T)
    assert np.abs(digits).max(axis=1).min() >= 7


def test_cross_products_are_exact():
    codes, found = extreme_codes(np.random.default_rng(1), products.TILE), np.zeros((37, 37))
    products.add_cross_products(codes, 37, 0, found)
    np.testing.assert_array_equal(np.triu(found), np.triu(codes[:37] @ (codes[:37] - 128.0).T))


def test_gathered_tiles_hold_the_chosen_samples_and_then_zeros():
    rng = np.random.default_rng(2)
    for samples, share in [(9, 0.6), (64, 1), (65, 0.5), (3000, 0.02), (5000, 0.5), (5000, 1)]:
        codes, rows = extreme_codes(rng, samples), np.flatnonzero(rng.random(samples) < share)
        codes.flags.writeable = False
        picks, features = gather.picks_of(rows, samples), np.array([39, 0, 7])
        out = gather.tile_buffer(3, len(rows))
        for tile, start in enumerate(range(0, len(rows), products.TILE)):
            gather.gather_tile(codes, Pages.of(codes), features, picks, tile, out)
            some = rows[start : start + products.TILE]
            np.testing.assert_array_equal(out[:3, : len(some)], codes[features][:, some])
            assert not out[:3, len(some) : len(some) + 64].any()


@pytest.mark.parametrize("features", ["+avx2", ""], ids=["avx2", "generic"])
def test_the_forms_for_other_processors_are_exact_too(features):
    if features not in [*binding.get_host_cpu_features().flatten().split(","), ""]:
        pytest.skip("this processor has no AVX2")
    script = f"""
import runpy
for name, test in runpy.run_path({__file__!r}).items():
    if name.startswith("test_") and not test.__code__.co_argcount:
        test()
"""
    chosen = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features}
    environment = os.environ | chosen | {"PYTHONPATH": str(PACKAGE.parent)}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
