"""The mixed-model scan of one trait against GEMMA's, from a .bed file to the tests, on one core.

    python -m benchmarks.scan    # needs Debian's gemma and gemma-doc

genopath leaves each SNP's chromosome out of the kinship. GEMMA is timed both with one kinship for
all SNPs, which is its quickest way, and with one for each chromosome.
"""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from bed_reader import open_bed
from threadpoolctl import threadpool_limits

import genopath
from benchmarks import scale
from benchmarks.hlc import example_bed
from benchmarks.mixed_model import gemma, mice
from benchmarks.timing import seconds
from genopath.formats.writers import write_plink
from genopath.simulate.genotypes import DosageMatrix


def both(bed: Path, trait: pd.DataFrame) -> dict[str, float]:
    """`trait` has a value for each sample, in the file's order."""

    def ours() -> None:
        genopath.scan(genopath.Cohort(genotypes=bed, phenotypes=trait))

    def theirs(*options: str) -> None:
        command = ["gemma", "-bfile", str(bed.with_suffix("")), "-p", "trait", "-outdir", "."]
        command += ["-no-check", *options]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    ours()  # Python's imports are not timed.
    with tempfile.TemporaryDirectory() as folder:
        trait.to_csv(Path(folder, "trait"), header=False, index=False)
        kinship = seconds(lambda: theirs("-gk", "1"))
        tests = seconds(lambda: theirs("-k", "result.cXX.txt", "-lmm", "1"))
    return {"genopath": seconds(ours), "GEMMA, one kinship": kinship + tests}


def main() -> None:
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    genotypes, traits = mice()
    trait, known = traits[["CD8"]].dropna(), traits["CD8"].notna().to_numpy()
    genotypes = DosageMatrix(list(trait.index), genotypes.variants, genotypes.dosages[:, known])
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        bed, wanted = Path(folder, "mice.bed"), dict.fromkeys(genotypes.variants["chrom"], ["CD8"])
        write_plink(bed, genotypes.samples, genotypes.variants, genotypes.blocks())
        rows = {"Mice": both(bed, trait)}
        rows["Mice"]["GEMMA, by chromosome"] = seconds(lambda: gemma(genotypes, trait, wanted))
        with open_bed(bed := example_bed("HLC")) as file:
            noise = np.random.default_rng(0).normal(size=file.iid_count)
            rows["HLC"] = both(bed, pd.DataFrame({"noise": noise}, file.iid))
    scale.show(pd.DataFrame(rows).T.reset_index(names="seconds"))


if __name__ == "__main__":
    main()
