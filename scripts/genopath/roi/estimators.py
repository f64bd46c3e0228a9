"""G-SMuRFS and the three-stage method as scikit-learn estimators."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from genopath.roi.cluster import AUTO, cluster_snps
from genopath.roi.data import RoiData, number_groups
from genopath.roi.folds import Fold
from genopath.roi.kernels import KERNELS
from genopath.roi.regress import tuned_regressions
from genopath.roi.screening import SparseMethod, screen_snps
from genopath.roi.select import RATIOS, fit_on_all_snps, rank_sparse, tune_penalty
from genopath.roi.split import split_samples
from genopath.solvers.gsmurfs import Penalty

_FLOATS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class RoiEstimator(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Input checks that both estimators share. NaN is a missing value, in X and in y."""

    inner_folds: int
    random_state: int

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _fold(self, X: ArrayLike, y: ArrayLike) -> Fold:
        if self.inner_folds < 2:
            raise ValueError(f"inner_folds is {self.inner_folds}. Give 2 or more.")
        checks = _FLOATS | {"ensure_min_samples": self.inner_folds}, _FLOATS | {"ensure_2d": False}
        x, targets = validate_data(self, X, y, validate_separately=checks)
        check_consistent_length(x, targets)
        if np.isnan(targets).all(axis=0).any():
            raise ValueError("A column of y is NaN in every sample. Remove it.")
        self._y_shape = targets.shape[1:]
        data = RoiData.from_arrays(x, targets.reshape(len(x), -1))
        return Fold.of(data, split_samples(data, 0, self.inner_folds, self.random_state))

    def _checked(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, **_FLOATS)

    def _group_numbers(self, groups: ArrayLike) -> np.ndarray:
        labels = np.asarray(groups, object)
        if labels.shape != (self.n_features_in_,):
            raise ValueError(
                f"groups has shape {labels.shape}, but X has {self.n_features_in_} features. "
                "Give one label per feature."
            )
        return number_groups(pd.Series(labels))


class GSMuRFS(RoiEstimator):
    """Multi-task regression that is sparse in features and in groups (Wang et al. 2012).

    With the columns of X and Y standardised, it minimises over W (features by targets)

        ‖XW − Y‖²_F + gamma1 Σ_groups ‖W_k‖_F + gamma2 Σ_features ‖w_i‖₂

    A NaN in X counts as its column's mean, and a NaN in Y is left out of the loss.

    Parameters
    ----------
    groups : array of shape (n_features,), optional
        Each feature's group, such as its gene. A feature labelled None or NaN is a group of its
        own. Without groups this is the multi-task lasso.
    gamma1, gamma2 : float, optional
        The penalties. Give both, or neither to choose them by cross-validation.
    inner_folds, random_state : int
        The number of folds of that cross-validation, and the seed that assigns samples to them.

    Attributes
    ----------
    coef_ : array of shape (n_targets, n_features), or (n_features,) for a 1-D y
        In units of Y per unit of X. A feature that is not selected has exact zeros.
    intercept_ : array of shape (n_targets,), or float
    gamma1_, gamma2_ : float
        The penalties of the fit.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> X = rng.binomial(2, 0.3, (200, 30))
    >>> Y = X[:, [4]] * [1.0, -1.0] + rng.normal(0, 0.3, (200, 2))
    >>> model = GSMuRFS(groups=np.arange(30) // 3).fit(X, Y)
    >>> model.coef_[:, 4].round()
    array([ 1., -1.])
    """

    def __init__(
        self,
        groups: ArrayLike | None = None,
        *,
        gamma1: float | None = None,
        gamma2: float | None = None,
        inner_folds: int = 3,
        random_state: int = 1,
    ) -> None:
        self.groups, self.gamma1, self.gamma2 = groups, gamma1, gamma2
        self.inner_folds, self.random_state = inner_folds, random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """X is (n_samples, n_features), and y is (n_samples, n_targets) or (n_samples,)."""
        fold = self._fold(X, y)
        every = np.arange(self.n_features_in_)
        groups = every if self.groups is None else self._group_numbers(self.groups)
        method = SparseMethod(every, groups, (0.0,) if self.groups is None else RATIOS)
        gamma1, gamma2 = self.gamma1, self.gamma2
        screens = screen_snps(fold, [method])
        if gamma1 is None and gamma2 is None:
            gamma1, gamma2 = astuple(tune_penalty(screens, method)[0])
        if gamma1 is None or gamma2 is None or not min(gamma1, gamma2) >= 0 < gamma1 + gamma2:
            raise ValueError(
                f"gamma1 is {gamma1} and gamma2 is {gamma2}. Give both or neither, with neither "
                "negative and at least one positive."
            )
        self.gamma1_, self.gamma2_ = float(gamma1), float(gamma2)
        (fit,) = fit_on_all_snps(screens[0], [method], [Penalty(self.gamma1_, self.gamma2_)])
        coef = np.zeros((len(fold.data.rois), len(every)))
        coef[:, fit.features] = (fit.weights * fold.targets.scales).T
        self.coef_ = (coef / screens[0].every.deviations).reshape(*self._y_shape, -1)
        self._means = screens[0].every.means
        self.intercept_ = fold.targets.means.reshape(self._y_shape) - self.coef_ @ self._means
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predictions in the units and shape of y."""
        x = self._checked(X)
        return np.where(np.isnan(x), self._means, x) @ self.coef_.T + self.intercept_


class ThreeStageRegressor(RoiEstimator):
    """Cluster features, rank them by G-SMuRFS, and predict by SVR (Zhou et al. 2020).

    A NaN in X counts as its column's mean. Each target is fitted on the samples that have it.
    Unlike the workflow's model.json, a fitted estimator holds rows of X, as any SVR does.

    Parameters
    ----------
    n_snps : int
        The most features to predict from.
    groups : "cluster", "ld", or array of shape (n_features,)
        G-SMuRFS's groups: stage 1's clusters, its LD blocks, or a label per feature.
    linkage, distance, cut, redundant_r2, kernels, inner_folds
        As the config's keys under `roi`. Distances other than "correlation" compare allele
        counts, so they need an X within 0 to 2. For any other X, "auto" means "correlation".
    random_state : int
        The seed that assigns samples to the inner folds.

    Attributes
    ----------
    features_ : array of shape (n_used,)
        The columns of X that it predicts from, best first.
    importances_ : array of shape (n_used,)
        The norms of their G-SMuRFS weights, scaled to a mean of 1.
    kernels_ : list of str
        Each target's kernel.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> X = rng.binomial(2, 0.3, (300, 30))
    >>> Y = X[:, [4]] * [1.0, -1.0] + rng.normal(0, 0.3, (300, 2))
    >>> model = ThreeStageRegressor(n_snps=5).fit(X[:200], Y[:200])
    >>> int(model.features_[0]), model.predict(X[200:]).shape, model.score(X[200:], Y[200:]) > 0.7
    (4, (100, 2), True)
    """

    def __init__(
        self,
        n_snps: int = 50,
        *,
        groups: str | ArrayLike = "cluster",
        linkage: str = AUTO,
        distance: str | float = AUTO,
        cut: str | float = AUTO,
        redundant_r2: float = 0.9,
        kernels: Sequence[str] = tuple(KERNELS),
        inner_folds: int = 3,
        random_state: int = 1,
    ) -> None:
        self.n_snps, self.groups, self.kernels = n_snps, groups, kernels
        self.linkage, self.distance, self.cut = linkage, distance, cut
        self.redundant_r2 = redundant_r2
        self.inner_folds, self.random_state = inner_folds, random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """X is (n_samples, n_features), and y is (n_samples, n_targets) or (n_samples,)."""
        if self.n_snps < 1:
            raise ValueError(f"n_snps is {self.n_snps}. Give 1 or more.")
        if not self.kernels or set(self.kernels) - set(KERNELS):
            raise ValueError(f"kernels is {self.kernels!r}. Give a list from {list(KERNELS)}.")
        fold, distance = self._fold(X, y), self.distance
        if (abs(fold.data.genotypes - 1) > 1).any():
            if distance not in (AUTO, "correlation"):
                raise ValueError(f"distance {distance!r} needs X within 0 to 2. Use 'correlation'.")
            distance = "correlation"
        found = cluster_snps(fold, self.linkage, distance, self.cut, self.redundant_r2)
        own = {"cluster": found.clusters, "ld": found.ld_blocks}
        if isinstance(self.groups, str) and self.groups not in own:
            raise ValueError(f"groups is {self.groups!r}. Give 'cluster', 'ld' or an array.")
        groups = (
            own[self.groups] if isinstance(self.groups, str) else self._group_numbers(self.groups)
        )
        methods = [SparseMethod(found.kept, groups[found.kept], RATIOS)]
        (ranking,) = rank_sparse(screen_snps(fold, methods), methods, self.n_snps)
        tops = ranking.top(self.n_snps)
        self._regressions = tuned_regressions(fold, tops, list(self.kernels))
        dosages = tops[0].dosages(fold)
        self._x_scaling = dosages.means, dosages.deviations
        self._y_scaling = fold.targets.means, fold.targets.scales
        self.features_, self.importances_ = tops[0].snps, tops[0].importances
        self.kernels_ = [roi.kernel for roi in self._regressions.rois]
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predictions in the units and shape of y."""
        x = self._checked(X)[:, self.features_]
        (x_means, deviations), (y_means, scales) = self._x_scaling, self._y_scaling
        targets = self._regressions.predict(np.nan_to_num((x - x_means) / deviations))
        return (y_means + scales * targets).reshape(-1, *self._y_shape)
