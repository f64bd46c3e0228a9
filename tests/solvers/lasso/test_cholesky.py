import numpy as np
import pytest

from genopath.solvers.lasso import cholesky


@pytest.mark.parametrize("size", [1, 2, 31, 32, 33, 100])
@pytest.mark.parametrize("twins", [False, True])
def test_a_system_is_solved_even_if_two_columns_are_the_same(size, twins):
    x = np.random.default_rng(size).normal(size=(size, 200))
    x[-1] = x[0] if twins else x[-1]
    matrix, right = x @ x.T / 200, x.mean(axis=1)
    upper, solution = np.zeros((size + 1, size // 32 * 32 + 32)), right.copy()
    upper[:size, :size] = np.triu(matrix)

    cholesky.solve(upper, solution)

    np.testing.assert_allclose(matrix @ solution, right, atol=1e-10)
