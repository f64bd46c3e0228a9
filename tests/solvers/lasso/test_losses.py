import numpy as np
from scipy.special import expit

from genopath.solvers.lasso import losses
from genopath.solvers.lasso.losses import Loss


def test_the_logistic_loss_and_residuals_agree_with_scipy_at_any_log_odds():
    eta = np.r_[np.linspace(-40, 40, 5001), -1e4, -700, 700, 1e4][None]
    y = 1.0 * (np.arange(eta.size) % 2)

    fitted = -losses.residuals(int(Loss.LOGISTIC), 0 * y, eta)
    loss = losses.mean_loss(int(Loss.LOGISTIC), y, eta)

    np.testing.assert_allclose(fitted, expit(eta), rtol=1e-13, atol=1e-300)
    np.testing.assert_allclose(loss, np.mean(np.logaddexp(0, eta) - y * eta), rtol=1e-13)
