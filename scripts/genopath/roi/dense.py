"""The rankings that stage 2 is compared with: by ridge and by least squares."""

import numpy as np

from genopath.roi.ranking import Ranking
from genopath.roi.ridge import PENALTIES, path_errors, ridge_path
from genopath.roi.screening import SnpScreen
from genopath.solvers.gsmurfs import row_norms

MAX_DENSE = 2000  # the side of the largest matrix that ridge decomposes


def rank_dense(screens: list[SnpScreen], top: int) -> dict[str, Ranking]:
    """The first screen is the fold's, and the rest are its inner folds'."""
    n, n_snps = len(screens[0].fold.train), len(screens[0].norms)
    kind = _DualRidge if n <= MAX_DENSE and n < n_snps else _PrimalRidge
    paths = [kind(screen, np.append(PENALTIES, 0) * n_snps) for screen in screens]
    tuned = np.argmin(sum(path.errors()[:-1] for path in paths[1:]))
    rankings = {}
    for method, penalty in {"ridge": int(tuned), "multivariate": -1}.items():
        weights = [path.weights(penalty, top) for path in paths]
        snps = np.array([each for each, _ in weights])
        rankings[method] = Ranking(snps, np.ones(snps.shape), weights[0][1], paths[0].size)
    return rankings


class _PrimalRidge:
    """Ridge on the screen's MAX_DENSE most associated SNPs, which in a small panel are all."""

    def __init__(self, screen: SnpScreen, penalties: np.ndarray) -> None:
        rows = np.argsort(-screen.norms[screen.snps], kind="stable")[:MAX_DENSE]
        self._screen, self._snps, self.size = screen, screen.snps[rows], len(rows)
        self._path = ridge_path(screen.gram[np.ix_(rows, rows)], screen.cross[rows], penalties)

    def errors(self) -> np.ndarray:
        return np.array([self._screen.test_error(self._snps, weights) for weights in self._path])

    def weights(self, penalty: int, top: int) -> tuple[np.ndarray, np.ndarray]:
        """The `top` SNPs and their weights, at one of the penalties."""
        best = np.argsort(-row_norms(self._path[penalty]), kind="stable")[:top]
        return self._snps[best], self._path[penalty, best]


class _DualRidge:
    """Ridge on every SNP, through the products of a few samples with each other."""

    def __init__(self, screen: SnpScreen, penalties: np.ndarray) -> None:
        fold, n = screen.fold, len(screen.fold.train)
        samples = np.concatenate([fold.train, fold.test])
        kernel = np.zeros((len(samples), len(samples)))
        self._every = fold.dosages(screen.every.snps)
        for block in self._every.blocks():
            rows = block.of(samples, np.float32)
            kernel += rows.T @ rows
        self._screen, self._test, self.size = screen, kernel[n:, :n].copy(), len(screen.norms)
        self._duals = ridge_path(kernel[:n, :n], np.nan_to_num(fold.targets.train), penalties)

    def errors(self) -> np.ndarray:
        return path_errors(self._test, self._duals, self._screen.fold.targets.test).sum(axis=1)

    def weights(self, penalty: int, top: int) -> tuple[np.ndarray, np.ndarray]:
        every, duals = self._every, self._duals[penalty]
        norms = [row_norms(block.products(duals.astype(np.float32))) for block in every.blocks()]
        best = np.argsort(-np.concatenate(norms), kind="stable")[:top]
        return best, every.subset(best).products(duals)
