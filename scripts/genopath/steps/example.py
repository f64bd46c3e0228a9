"""Make the example cohort, as `genopath simulate` does with no options."""

from pathlib import Path

from genopath.simulate.chains import plant
from genopath.simulate.cohort import write_cohort
from genopath.simulate.design import CHROMOSOMES, SAMPLES, SEED, SNPS, Design
from genopath.simulate.genotypes import MadeUpGenotypes
from genopath.steps.runner import run


def main(out: Path) -> None:
    write_cohort(plant(MadeUpGenotypes(SAMPLES, SNPS, CHROMOSOMES, SEED), Design(), SEED), out)


if __name__ == "__main__":
    run(main)
