"""Each rule's cost from the cohort's size: seconds, peak MB, and the MB more that it may need.

`python -m benchmarks.scale requests compiling` prints what jobs do use beside these. Requests,
threads, the split of fits into jobs and `check`'s estimate all follow from them.
"""

from genopath.config import Config
from genopath.config_tables import as_list
from genopath.network.links import PHENOTYPE, SNP, Link
from genopath.workflow.costs import Cost
from genopath.workflow.sizes import Sizes

EXAMPLE = Cost(0, 130)
PROVENANCE = Cost(0, 100)

# The MB that it takes to compile the kernels that a step calls.
_SOLVER_KERNELS, _SCAN_KERNELS, _ROI_KERNELS, _FEW_KERNELS = 580, 300, 100, 50


class Formulas:
    def __init__(self, config: Config, sizes: Sizes) -> None:
        self._config, self.sizes = config, sizes
        self.people, self.rois = sizes.samples / 1000, sizes.rois / 60
        # In millions. A layer has `values` for its own samples, and is stored for all samples.
        self.snps, self.genotypes = sizes.snps / 1e6, sizes.genotypes / 1e6
        self.values = sizes.values / 1e6
        self.stored = sum(sizes.layers.values()) * sizes.samples / 1e6
        self.mapped_mb = min(self.genotypes, 260)  # Jobs release the pages that they have read.
        # Up to 4,000 samples the kinship may be dense, which only `adjust` finds out.
        self.kinship_mb = 60 * self.people**2 * (self.people <= 4)

    def prepare(self, analysis: str) -> Cost:
        values, stored = (self.values, self.stored) if analysis == "network" else (0, 0)
        is_plink = as_list(self._config["genotypes"])[0].endswith((".bed", ".pgen"))
        seconds = (0.007 if is_plink else 0.08) * self.genotypes + 0.1 * values
        megabytes = 300 + 7 * self.people + 300 * self.snps + 3 * stored + 10 * values
        return Cost(seconds, megabytes, _FEW_KERNELS)

    def adjust(self) -> Cost:
        seconds, megabytes = self._structure()
        megabytes += 3 * self.stored + 6 * self.values
        return Cost(seconds + 0.05 * self.values, megabytes, _FEW_KERNELS + self.kinship_mb)

    def samples(self) -> Cost:
        megabytes = 240 + 5 * self.people + self.mapped_mb + min(4 * self.stored, 260)
        return Cost(0.1 * self.people + 0.03 * self.values, megabytes)

    def scans(self) -> Cost:
        seconds = self.sizes.phenotypes * (0.003 * self.genotypes + 6 * self.snps)
        return self._testing(
            seconds, 330 + 0.4 * self.mapped_mb + 3 * self.people + 500 * self.snps
        )

    def causes(self, targets: float) -> Cost:
        seconds = targets * (0.25 + 0.009 * self.genotypes + 0.03 * self.values)
        megabytes = 350 + 0.7 * self.mapped_mb + 28 * self.people + 100 * self.snps
        return self._testing(seconds, megabytes)

    def gwas(self, name: str) -> Cost:
        rows = self.sizes.gwas[name] / 1e6  # They are read in blocks.
        megabytes = 380 + min(40 * rows, 200) + 0.5 * self.mapped_mb + 400 * self.snps
        return self._testing(1 + 2.5 * rows + 0.05 * self.genotypes, megabytes)

    def one_fit(self, link: Link) -> float:
        """The seconds of one lasso fit in a batch."""
        samples, features = self._samples(link), self.sizes.features(link.source)
        passes = 4.2e-12 * samples * features * (1 if link.source == SNP else 7)
        slower = 3 if self._config["network"]["penalty"] == "group_lasso" else 1
        return slower * (6e-5 + 4e-8 * samples + passes)

    def tuning_passes(self, link: Link) -> float:
        """The seconds that a family's tuning spends on passes with too few fits to share them."""
        return 1.2e-8 * self._samples(link) * self.sizes.features(link.source)

    def fit(self, link: Link, seconds: float, fits: float) -> Cost:
        """A job that keeps the selections of so many `fits`. One that only tunes keeps none."""
        samples, threads = self._samples(link), Cost(seconds, 0).threads
        entries = samples * self.sizes.features(link.source) / 1e6
        features = min(entries, 260) if link.source == SNP else 4 * entries
        residuals = 0.01 * samples + threads * min(0.02 * samples, 200)
        megabytes = 270 + features + residuals + 0.001 * fits
        return Cost(seconds, megabytes, _SOLVER_KERNELS + self.kinship_mb)

    def score(self, link: Link, targets: float, fits: float) -> Cost:
        """Genes are also tested for local eQTL."""
        local = link.source == SNP and link.target != PHENOTYPE
        seconds = 1e-5 * fits + 0.003 * self.genotypes * (link.source == SNP)
        seconds += 2e-5 * self._samples(link) * targets * local
        return self._testing(seconds, 290 + 3 * self.people + self.mapped_mb * local + 0.001 * fits)

    def paths(self) -> Cost:
        seconds = max(self.sizes.phenotypes, 1) * (0.3 + 0.007 * self.genotypes)
        megabytes = 360 + 0.7 * self.mapped_mb + 13 * self.people + 100 * self.snps
        return self._testing(seconds, megabytes)

    def report(self) -> Cost:
        seconds = 2.5 + min(self.sizes.phenotypes, 50) * (0.1 + 0.0015 * self.genotypes)
        megabytes = (
            400 + 0.5 * self.mapped_mb + 100 * self.snps + self.people * (4 + 15 * self.rois)
        )
        return self._testing(seconds, megabytes)

    def roi_split(self) -> Cost:
        return Cost(*self._structure(), _FEW_KERNELS + self.kinship_mb)

    def roi_cluster(self) -> Cost:
        return Cost(0.5 + 30 * self.snps + 4.5e-4 * self.genotypes, 450, _FEW_KERNELS)

    def roi_select(self) -> Cost:
        tuned = min(self.snps / 0.003, 1) ** 2  # Tuning sees up to 3,000 SNPs.
        sparse = (7 + 0.6 * self.people) * tuned + 0.0095 * self.genotypes
        ridge = 100 * self.snps * self.people**2 * (self.people <= 2.5)
        seconds = 0.5 + sparse * (0.3 + 0.7 * self.rois) + ridge
        return Cost(seconds, 350 + 550 * tuned + 8.5 * self.people, _ROI_KERNELS)

    def roi_predict(self) -> Cost:
        roi = self._config["roi"]
        seconds = self._regression() * len(roi["n_snps"]) * len(roi["groupings"])
        return Cost(seconds, 330 + 12.5 * self.people, _FEW_KERNELS)

    def roi_model(self) -> Cost:
        return Cost(0.5 + 2 * self._regression(), 330 + 8 * self.people, _FEW_KERNELS)

    def roi_metrics(self) -> Cost:
        values, sizes = 60_000 * self.people * self.rois, len(self._config["roi"]["n_snps"])
        rows = values * sizes if values * sizes <= 1e6 else values  # of predictions.tsv
        return Cost(1.4e-5 * rows + 2e-6 * values, 300 + 3.2e-4 * values)

    def roi_loci(self) -> Cost:
        exact = self.people <= 4  # Larger cohorts' null copies are scanned on 2,000 samples.
        each = 15 + 230 * self.snps * (self.people if exact else 2) + 0.7 * self.people
        megabytes = 330 + 8 * self.people + self.rois * (220 + 100 * self.people * exact)
        return Cost(
            self.rois * each + 0.005 * self.genotypes, megabytes, _ROI_KERNELS + self.kinship_mb
        )

    def roi_summary(self) -> Cost:
        seconds = 0.15 * self.people * self.rois
        return Cost(seconds, 350 + 3 * self.people, _FEW_KERNELS + self.kinship_mb)

    def roi_tables(self) -> Cost:
        return Cost(10 * self.snps, 300 + min(self.genotypes, 160) + 1000 * self.snps, _FEW_KERNELS)

    def _testing(self, seconds: float, megabytes: float) -> Cost:
        """A job that tests SNPs under the null model."""
        return Cost(seconds, megabytes, _SCAN_KERNELS + self.kinship_mb)

    def _structure(self) -> tuple[float, float]:
        """The seconds and the MB of finding ancestry and relatives, from up to 20,000 SNPs."""
        seconds = (0.3 + 0.9 * self.people) * min(self.snps / 0.02, 1) + 0.01 * self.people**2
        return seconds, 290 + 0.7 * self.mapped_mb + 12 * self.people

    def _regression(self) -> float:
        """The seconds of stage 3 for one method and number of SNPs."""
        exact = 5 * self.rois * self.people**2
        return exact if self.people <= 1.25 else 0.04 * self.people * (0.3 + 0.7 * self.rois)

    def _samples(self, link: Link) -> int:
        return min(map(self.sizes.samples_of, (link.source, link.target)))
