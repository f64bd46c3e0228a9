"""What further phenotypes cost: a whole run on one quantity, and on a hundred.

    python -m benchmarks.phenotypes --size 5000 20000 1000

The people are unrelated. Each quantity has two chains and a direct locus of its own, so no gene's
fits serve two of them.
"""

import argparse
import shutil

import pandas as pd

from benchmarks import scale
from genopath.simulate.chains import plant
from genopath.simulate.cohort import write_cohort
from genopath.simulate.design import Design
from genopath.simulate.genotypes import MadeUpGenotypes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    size = {"nargs": 3, "type": int, "metavar": ("PEOPLE", "SNPS", "GENES")}
    parser.add_argument("--size", default=[5000, 20_000, 1000], **size)
    parser.add_argument("--phenotypes", type=int, default=100)
    args = parser.parse_args()
    (people, snps, genes), names = args.size, [f"trait{n}" for n in range(args.phenotypes)]
    folder = scale.FOLDER / f"phenotypes-{people}x{snps}x{genes}"
    design = Design(genes=genes, binary=(), quantitative=tuple(names), rois=0)
    config = write_cohort(plant(MadeUpGenotypes(people, snps, 22, 1), design, 1), folder)
    seconds = {}
    for chosen in (names[:1], names):
        shutil.rmtree(folder / "results", ignore_errors=True)
        wall = scale.run(config, "--cores", "2", "--config", f"phenotype_columns={chosen}")
        steps = scale.used(folder / "results").groupby("step", sort=False)["cpu_s"].sum()
        totals = pd.Series({"all jobs": steps.sum(), "the run, on two cores": wall})
        seconds[f"{len(chosen)} (s)"] = pd.concat([steps, totals])
    table = pd.DataFrame(seconds)
    scale.show(table.assign(ratio=table.iloc[:, 1] / table.iloc[:, 0]).reset_index())


if __name__ == "__main__":
    main()
