"""Make the example cohort, as `genopath simulate` does with no options."""

from pathlib import Path

from genopath.files import save_json, sha256
from genopath.simulate.chains import plant
from genopath.simulate.cohort import write_cohort
from genopath.simulate.design import CHROMOSOMES, SAMPLES, SEED, SNPS, Design
from genopath.simulate.genotypes import MadeUpGenotypes
from genopath.steps.runner import run


def main(out: Path) -> None:
    """The checksums let a later run tell whether someone has edited the files."""
    write_cohort(plant(MadeUpGenotypes(SAMPLES, SNPS, CHROMOSOMES, SEED), Design(), SEED), out)
    files = [file for file in sorted(out.glob("[!.]*")) if file.is_file()]
    save_json({file.name: sha256(file) for file in files}, out / ".checksums.json")


if __name__ == "__main__":
    run(main)
