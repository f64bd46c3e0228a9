"""Stability selection as a scikit-learn feature selector."""

from typing import Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from genopath.data.assay import Assay
from genopath.minimums import MAX_CLASSES
from genopath.solvers.lasso.features import Features, Groups
from genopath.solvers.lasso.regression import Regression
from genopath.stats.null_model import NullModel, loss_for
from genopath.stats.stability.family import Family
from genopath.stats.stability.fitting import Tuned, fit, tune
from genopath.stats.stability.pools import pool
from genopath.stats.stability.scoring import score
from genopath.stats.stability.settings import MOST_SUBSAMPLES, Cutoff, FitSettings, affordable

MIN_SAMPLES = 8  # Cross-validation within a half-sample needs a few.


class StabilitySelection(SelectorMixin, BaseEstimator):
    """Select the features that a lasso picks on many half-samples, at a false discovery rate.

    A numeric `y` is a quantity, unless it has only two values. Those, and labels that are not
    numbers, are classes. An `X` of only 0, 1 and 2 takes the solver's fast path for genotypes.

    Parameters
    ----------
    fdr : The largest q-value of a selected feature.
    alpha : The penalty's strength on standardised data, or None to choose it by cross-validation.
    subsamples : The number of half-samples. "auto" takes up to 4,096 for `y`, and 16 for each copy.
    permutations : The number of null copies of `y` behind the q-values. "auto" takes 512, or 100
        if `subsamples` is a number.
    locus_r2 : If given, features with this r² to a lead feature are scored with it, and only the
        lead is selected.
    random_state : The seed of the half-samples and the null copies.
    n_jobs : The number of threads. It changes no result.

    Attributes
    ----------
    scores_ : (features,) The share of half-samples that selected each, or 0 where under 0.1.
    q_values_ : (features,) The least false discovery rate at which each is selected.
    alpha_ : The penalty's strength that was used.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> X = rng.binomial(2, 0.3, size=(300, 500))
    >>> y = X[:, 7] - X[:, 42] + rng.normal(size=300)
    >>> StabilitySelection(fdr=0.05).fit(X, y).get_support(indices=True).tolist()
    [7, 42]
    """

    def __init__(
        self,
        fdr: float = 0.1,
        *,
        alpha: float | None = None,
        subsamples: int | str = "auto",
        permutations: int | str = "auto",
        locus_r2: float | None = None,
        random_state: int = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.fdr = fdr
        self.alpha = alpha
        self.subsamples = subsamples
        self.permutations = permutations
        self.locus_r2 = locus_r2
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike, covariates: ArrayLike | None = None) -> Self:
        """Fit `y` (samples,) on `X` (samples, features), given `covariates` (samples, terms)."""
        least = (self.subsamples, 2), (self.permutations, 1)
        if not (0 < self.fdr <= 1 and all(n == "auto" or int(n) >= low for n, low in least)):
            raise ValueError("Give 0 < fdr ≤ 1, subsamples ≥ 2 and permutations ≥ 1.")
        if self.alpha is not None and not self.alpha > 0:
            raise ValueError(f"alpha is {self.alpha}. Give a positive number, or None.")
        matrix, target = validate_data(self, X, y, ensure_min_samples=MIN_SAMPLES)
        terms = np.empty((len(target), 0)) if covariates is None else check_array(covariates)
        if len(terms) != len(target):
            raise ValueError(f"covariates has {len(terms)} rows, for {len(target)} samples.")
        family = self._family(matrix, target, terms.T.astype(float))
        network = self.get_params() | {"preset": "default", "alpha": self.alpha or "cv"}
        settings = FitSettings.of(
            {"seed": self.random_state, "network": network},
            affordable(MOST_SUBSAMPLES, *matrix.T.shape),
        )
        copies, tuning = settings.permutations, tune(family, settings)
        tuned = Tuned.of(family, tuning, {0: copies}, copies)
        selections = fit(family, settings, tuned, np.arange(settings.subsamples))
        scores = score(family, settings, tuned, selections, self.locus_r2 or 1)
        every = pool(scores, [0], Cutoff(1, 0, copies))
        self.scores_, self.q_values_ = np.zeros(matrix.shape[1]), np.ones(matrix.shape[1])
        self.scores_[every.edges["source"]] = every.scores
        self.q_values_[every.edges["source"]] = every.q_values
        self.alpha_ = float(tuning["alpha"][0])
        return self

    def _family(self, matrix: np.ndarray, y: np.ndarray, covariates: np.ndarray) -> Family:
        samples, features = matrix.shape
        values, classes = _encoded(y)
        regression = Regression(
            Features(_compact(matrix), Groups.singletons(features)),
            np.arange(samples),
            covariates,
            *loss_for(classes),
            effective_n_jobs(self.n_jobs),
        )
        return Family(
            "",
            Assay(["y"], values[None]),
            np.arange(1),
            regression.rows,
            regression,
            NullModel(covariates),
            np.arange(features),
            None if self.locus_r2 is None else np.zeros(features, np.int64),
            has_classes=classes > 0,
        )

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return (self.q_values_ <= self.fdr) & (self.scores_ > 0)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _compact(matrix: np.ndarray) -> np.ndarray:
    """Features by samples: bytes for hard calls, or else centred so that float32 loses nothing."""
    if ((matrix == 0) | (matrix == 1) | (matrix == 2)).all():
        return np.ascontiguousarray(matrix.T, np.uint8)
    return np.ascontiguousarray((matrix - matrix.mean(axis=0)).T, np.float32)


def _encoded(y: np.ndarray) -> tuple[np.ndarray, int]:
    """The target as numbers, and its number of classes, which is 0 for a quantity."""
    labels, numbers = np.unique(y, return_inverse=True)
    if len(labels) == 1:
        raise ValueError("y has only one class or value, so no feature can explain it.")
    if len(labels) > 2 and not isinstance(labels[0], str):
        values = y.astype(float)
        return values - values.mean(), 0
    if len(labels) > MAX_CLASSES:
        raise ValueError(f"y has {len(labels)} classes, and the limit is {MAX_CLASSES}.")
    return numbers.astype(float), len(labels)
