"""The genomic relationship matrix within families, leaving out one chromosome at a time."""

import numpy as np

from genopath import mapped
from genopath.stats.common_snps import thinned
from genopath.stats.null_model import NullModel
from genopath.stats.relatives import Relatives

MAX_SNPS = 20_000
MIN_REST = 0.25  # the share of the genome that must be left


class LeaveOneChromosomeOut:
    """Null models for testing SNPs, whose kinship does not itself explain the tested SNP.

    `model` is for the samples `rows`, and its relatives decide the families. Within each, K is the
    mean product of genotypes, centred and adjusted for the covariates but not standardised.
    `chromosomes` numbers the rows of `codes`, with -1 for unknown. `snps` lists those
    rows once for each marker that they stand for.
    """

    def __init__(
        self,
        model: NullModel,
        codes: np.ndarray,
        chromosomes: np.ndarray,
        rows: np.ndarray,
        snps: np.ndarray | None = None,
    ) -> None:
        self._model, self._codes, self._rows = model, codes, rows
        self._members = model.relatives.members if model.relatives else []
        snps = np.arange(len(codes)) if snps is None else snps
        self._snps = thinned(snps if self._members else snps[:0], MAX_SNPS)
        self._chromosomes = chromosomes[self._snps]
        self._products, self._trace = self._sums(self._snps)

    def without(self, chromosome: int) -> NullModel:
        """The null model for the SNPs of `chromosome`. Without relatives, it is the one given."""
        if not self._members:
            return self._model
        products, trace = self._products, self._trace
        own, own_trace = self._sums(self._snps[self._chromosomes == chromosome])
        if chromosome >= 0 and trace - own_trace >= MIN_REST * trace:
            products = [whole - part for whole, part in zip(products, own, strict=True)]
            trace -= own_trace
        blocks = (block * (len(self._rows) / max(trace, 1e-9)) for block in products)
        relatives = Relatives.of_blocks(self._members, blocks, len(self._rows))
        return self._model.among(relatives)

    def _sums(self, snps: np.ndarray) -> tuple[list[np.ndarray], float]:
        """Each family's sums of products over `snps`, and the sum of squares of all samples."""
        products = [np.zeros((*stack.shape, stack.shape[1])) for stack in self._members]
        trace, basis = 0.0, self._model.basis
        for _, codes in mapped.blocks(self._codes, snps, self._rows):
            genotypes = codes.astype(float)
            slopes = genotypes @ basis.T
            trace += np.vdot(genotypes, genotypes) - np.vdot(slopes, slopes)
            for total, stack in zip(products, self._members, strict=True):
                adjusted = genotypes[:, stack.ravel()] - slopes @ basis[:, stack.ravel()]
                families = adjusted.T.reshape(*stack.shape, -1)
                total += families @ families.mT
        return products, trace
