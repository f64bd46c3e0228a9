"""What to plant. This module imports no numeric library, so the command line can read it."""

from dataclasses import dataclass

from genopath.errors import UserError

SAMPLES, SNPS, CHROMOSOMES, SEED = 400, 1200, 6, 1  # of the example


@dataclass(frozen=True)
class Design:
    """The defaults give the example cohort.

    Effects are correlations given the background. For a binary phenotype they act on a liability,
    whose highest values are the cases.
    """

    genes: int = 100
    layers: int = 1  # middle layers, each of `genes` features. A chain has a node in each.
    binary: tuple[str, ...] = ("disease",)
    quantitative: tuple[str, ...] = ("trait",)
    chains: int = 2  # mediating genes, for each phenotype
    direct: int = 1  # SNPs that act through no gene, for each phenotype
    eqtls: int = 10  # genes that have an eQTL and reach no phenotype
    snps_per_gene: int = 1
    eqtl_effect: float = 0.6
    gene_effect: float = 0.45
    layer_effect: float = 0.6
    direct_effect: float = 0.4
    spread: float = 0.0  # each effect is uniform within this share of its stated size
    case_share: float = 0.5
    skew: float = 0.0  # if positive, expression is log-normal with this sigma
    rois: int = 4
    roi_snps: int = 4  # each acts on every ROI
    roi_heritability: float = 0.3

    @property
    def phenotypes(self) -> tuple[str, ...]:
        return self.binary + self.quantitative

    @property
    def layer_names(self) -> list[str]:
        """Upstream first."""
        return [*(f"layer{number}" for number in range(1, self.layers)), "expression"]

    @property
    def regulated_genes(self) -> int:
        return self.chains * len(self.phenotypes) + self.eqtls

    def __post_init__(self) -> None:
        if self.regulated_genes > self.genes:
            raise UserError(
                f"The planted effects need {self.regulated_genes} genes, and there are "
                f"{self.genes}.\nRaise --genes, or lower --chains or --eqtls."
            )
        explained = self.chains * self.gene_effect**2 + self.direct * self.direct_effect**2
        self._check(explained, "phenotype", "--chains, --gene-effect, --direct or --direct-effect")
        self._check(self.snps_per_gene * self.eqtl_effect**2, "gene", "--eqtl-effect")
        self._check(self.layer_effect**2, "gene", "--layer-effect")
        self._check(self.roi_heritability, "ROI", "--roi-heritability")

    def _check(self, explained: float, output: str, options: str) -> None:
        most = explained * (1 + self.spread) ** 2
        if most >= 1:
            raise UserError(
                f"The planted effects would explain {most:.0%} of each {output}'s variance.\n"
                f"Lower {options}."
            )
