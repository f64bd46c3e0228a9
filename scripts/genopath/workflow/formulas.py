"""Each rule's cost from the cohort's size: seconds, peak MB, and MB more for compiling.

`python -m benchmarks.scale requests compiling` prints what jobs do use beside these. Requests,
threads, the split of fits into jobs and `check`'s estimate all follow from them.
"""

from genopath.config import Config
from genopath.network.links import PHENOTYPE, SNP, Link
from genopath.workflow.costs import Cost
from genopath.workflow.sizes import Sizes

EXAMPLE = Cost(0.5, 150)
PROVENANCE = Cost(0, 100)


class Formulas:
    def __init__(self, config: Config, sizes: Sizes) -> None:
        self._config, self.sizes = config, sizes
        # People in thousands. SNPs, genotypes and the middle layers' values in millions.
        self.people, self.snps = sizes.samples / 1e3, sizes.snps / 1e6
        self.genotypes, self.values = sizes.genotypes / 1e6, sizes.values / 1e6
        self.mapped_mb = min(self.genotypes, 260)  # Jobs release the pages that they have read.
        # Up to 4,000 samples the kinship may be dense, which only `adjust` finds out.
        kinship = 60 * self.people**2 * (self.people <= 4)
        self.study_mb = 300 + self.mapped_mb + 8 * self.values + kinship
        self.fold_mb = 300 + self.mapped_mb + 1000 * self.snps

    def prepare(self, analysis: str) -> Cost:
        values = self.values if analysis == "network" else self.sizes.rois * self.people / 1e3
        return Cost(0.05 * self.genotypes + 0.5 * values, 350 + 900 * self.snps + 25 * values)

    def adjust(self) -> Cost:
        return Cost(self.values + self.people, self.study_mb + 25 * self.values)

    def samples(self) -> Cost:
        return Cost(0.2 * self.values + self.people, self.study_mb + 400 * self.snps)

    def scans(self) -> Cost:
        seconds = self.sizes.phenotypes * (0.01 * self.genotypes + 15 * self.snps)
        return Cost(seconds, self.study_mb + 500 * self.snps)

    def causes(self, targets: float) -> Cost:
        seconds = targets * (0.3 + 0.03 * self.genotypes + 0.3 * self.values)
        return Cost(seconds, self.study_mb + 400 * self.snps)

    def gwas(self) -> Cost:
        """The file is streamed, so memory follows the cohort. Time allows for 10 million SNPs."""
        return Cost(25 + 20 * self.snps + 0.01 * self.genotypes, self.study_mb + 500 * self.snps)

    def one_fit(self, link: Link) -> float:
        """The seconds of one lasso fit in a batch."""
        features, width = self.sizes.features(link.source), 1 if link.source == SNP else 4
        seconds = 2e-4 + 6e-12 * self._samples(link) * features * width
        return seconds * (3 if self._config["network"]["penalty"] == "group_lasso" else 1)

    def fit(self, link: Link, seconds: float, outputs: float, fits: float) -> Cost:
        """A job that keeps the selections of so many `fits`. One that only tunes keeps none."""
        samples, threads = self._samples(link), Cost(seconds, 0).threads
        residuals = threads * min(0.02 * samples, 200) + 32 * outputs * samples / 1e6
        return Cost(seconds, self.study_mb + residuals + 0.001 * fits, 400)

    def score(self, link: Link, targets: float, fits: float) -> Cost:
        local_tests = 1e-4 * self._samples(link) * targets * (link.target != PHENOTYPE)
        return Cost(2e-5 * fits + local_tests, self.study_mb + 0.002 * fits)

    def paths(self) -> Cost:
        seconds = 0.02 * self.genotypes + 0.4 * self.values
        return Cost(seconds, self.study_mb + 400 * self.snps)

    def report(self) -> Cost:
        seconds = 2 + 0.01 * self.genotypes + 0.2 * self.values
        return Cost(seconds, self.study_mb + 400 * self.snps)

    def roi_split(self) -> Cost:
        return Cost(self.people, self.fold_mb)

    def roi_cluster(self) -> Cost:
        return Cost(0.6 + 0.1 * self.genotypes, self.fold_mb + 200)

    def roi_select(self) -> Cost:
        fits, ridge = self._fits, self.people * min(self.people, 1000 * self.snps)
        seconds = fits * (0.2 + 0.1 * self.genotypes + ridge * self.people / 5)
        megabytes = self.fold_mb + fits * (50 * self.people + 16 * ridge) + 30 * ridge
        return Cost(seconds * (1 + self.sizes.rois / 50), megabytes)

    def roi_predict(self) -> Cost:
        roi, each = self._config["roi"], self.roi_model()
        return Cost(each.seconds * len(roi["n_snps"]) * len(roi["groupings"]), each.peak_mb)

    def roi_model(self) -> Cost:
        kernels = self._fits * self.people**2
        return Cost(0.02 * self.sizes.rois * kernels, self.fold_mb + 16 * kernels)

    def roi_metrics(self) -> Cost:
        rows = self.people * self.sizes.rois * len(self._config["roi"]["n_snps"]) / 1e3
        return Cost(30 * rows, self.fold_mb + 2500 * rows)

    def roi_loci(self) -> Cost:
        rois = self.sizes.rois
        seconds = rois * (0.01 * self.genotypes + 0.4 * self.people)
        return Cost(seconds, self.fold_mb + rois * (1.5 + self.people))

    def roi_summary(self) -> Cost:
        seconds = 0.02 * self.genotypes + 0.2 * self.sizes.rois * self.people
        return Cost(seconds, self.fold_mb + 500 * self.snps)

    def roi_tables(self) -> Cost:
        return Cost(20 * self.snps, self.fold_mb + 500 * self.snps)

    @property
    def _fits(self) -> int:
        """Each choice is tried on the inner folds, and then fitted on the whole fold."""
        return self._config["roi"]["inner_folds"] + 1

    def _samples(self, link: Link) -> int:
        return min(map(self.sizes.samples_of, (link.source, link.target)))
