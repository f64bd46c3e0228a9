"""Reading a cohort, against what the libraries need to read the same files.

    python -m benchmarks.reading [--variants 358499] [--genes 40000] [--repeats 3]

The genotypes are HLC's, converted by plink2. A library's time is for the variants' names, places
and alleles, and for all dosages in blocks. Ours is from the file to the stored codes and markers.
Both run on one thread, in turns, after imports and compiling, and the best run counts.
"""

import argparse
import multiprocessing
import os
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from bed_reader import open_bed
from bgen import BgenReader
from cyvcf2 import VCF
from pgenlib import PgenReader, PvarReader

from benchmarks.hlc import hlc_bed
from benchmarks.replicates import command_parser
from benchmarks.timing import seconds
from genopath.data.findings import Findings
from genopath.data.genotypes import store_genotypes
from genopath.data.write import write_frame, write_store
from genopath.formats.expression import read_expression
from genopath.formats.genotypes import open_genotypes
from genopath.formats.genotypes.source import block_ranges
from genopath.formats.pedigrees import read_pedigree

FILTERS = {"min_maf": 0.01, "max_missing": 0.1}
EXPRESSION_SAMPLES = 540


def read_bed(path: Path) -> None:
    with open_bed(path, num_threads=1) as bed:
        _ = bed.iid, bed.sid, bed.chromosome, bed.bp_position, bed.allele_1, bed.allele_2
        for start, stop in block_ranges(bed.sid_count, bed.iid_count):
            bed.read(np.s_[:, start:stop], dtype="float32")


def read_pgen(path: Path) -> None:
    with PvarReader(os.fsencode(path.with_suffix(".pvar"))) as pvar:
        for i in range(pvar.get_variant_ct()):
            _ = pvar.get_variant_id(i), pvar.get_variant_chrom(i), pvar.get_variant_pos(i)
            _ = pvar.get_allele_code(i, 0), pvar.get_allele_code(i, 1)
        with PgenReader(os.fsencode(path), pvar=pvar) as pgen:
            width = pgen.get_raw_sample_ct()
            for start, stop in block_ranges(pgen.get_variant_ct(), width):
                pgen.read_dosages_range(start, stop, np.empty((stop - start, width), np.float32))


def read_vcf(path: Path) -> None:
    for record in VCF(str(path), gts012=True, strict_gt=True):
        _ = record.ID, record.CHROM, record.POS, record.REF, record.ALT, record.gt_types


def read_bgen(path: Path) -> None:
    with BgenReader(path, delay_parsing=True) as bgen:
        for variant in bgen:
            _ = variant.rsid, variant.chrom, variant.pos, variant.alleles, variant.alt_dosage


def read_by_pandas(path: Path) -> None:
    pd.read_csv(path, sep="\t")


# Each format's plink2 options, library and reader.
FORMATS: dict[str, tuple[str, str, Callable[[Path], None]]] = {
    "bed": ("--make-bed", "bed-reader", read_bed),
    "pgen": ("--make-pgen", "pgenlib", read_pgen),
    "vcf.gz": ("--export vcf bgz", "cyvcf2", read_vcf),
    "bcf": ("--export bcf", "cyvcf2", read_vcf),
    "bgen": ("--export bgen-1.2 bits=8", "bgen", read_bgen),
    "raw": ("--export A", "pandas", read_by_pandas),
}


def convert(path: Path) -> None:
    genotypes = open_genotypes([path])
    columns = np.argsort(genotypes.samples)
    codes = path.with_name("codes.npy")
    markers, _ = store_genotypes(genotypes, columns, FILTERS, codes, Findings())
    write_frame(markers, path.with_name("markers"))


def compare(ours: Callable[[], object], theirs: Callable[[], object], repeats: int) -> str:
    best = np.min([(seconds(ours), seconds(theirs)) for _ in range(repeats)], axis=0)
    return f"{best[0]:.2f} | {best[1]:.2f} | {best[0] / best[1]:.2f}"


def peak_memory(job: Callable[[], object]) -> float:
    """The most MiB that a fresh process holds to run `job`, imports included."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_run_for_peak, job).result()


def _run_for_peak(job: Callable[[], object]) -> float:
    job()
    # ru_maxrss would not do: a new process inherits its parent's.
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def export(folder: Path, suffix: str, n_variants: int) -> Path:
    source = hlc_bed()
    snps = [line.split()[1] for line in source.with_suffix(".bim").read_text().splitlines()]
    (folder / "snps.txt").write_text("\n".join(snps[:n_variants]))
    subprocess.run(
        ["plink2", "--silent", "--bfile", source.with_suffix(""), "--extract", folder / "snps.txt"]
        + [*FORMATS[suffix][0].split(), "--out", folder / "hlc"],
        check=True,
    )
    return folder / f"hlc.{suffix}"


def widen(bed: Path, n_samples: int) -> Path:
    """The same variants with random calls for `n_samples`, a multiple of 4."""
    wide, bim = bed.with_name("wide.bed"), bed.with_suffix(".bim").read_text()
    wide.with_suffix(".bim").write_text(bim)
    wide.with_suffix(".fam").write_text("".join(f"0 S{i} 0 0 0 -9\n" for i in range(n_samples)))
    rng = np.random.default_rng(0)
    with wide.open("wb") as file:
        file.write(bed.read_bytes()[:3])
        for start, stop in block_ranges(bim.count("\n"), n_samples):
            calls = rng.integers(256, size=(stop - start, n_samples // 4), dtype=np.uint8)
            file.write((calls | (calls & 0x55) << 1).tobytes())  # No call is 01, which is missing.
    return wide


def write_expression(path: Path, n_genes: int, samples: list[str], missing: float = 0) -> Path:
    rng = np.random.default_rng(0)
    values = rng.normal(5, 2, (n_genes, len(samples)))
    values[rng.random(values.shape) < missing] = np.nan
    genes = pd.Index([f"ENSG{i:011d}" for i in range(n_genes)], name="gene")
    pd.DataFrame(values, genes, samples).round(5).to_csv(path, sep="\t", na_rep="NA")
    return path


def compare_speed(folder: Path, args: argparse.Namespace) -> None:
    print("| File | Library | Ours (s) | Library's (s) | Ratio |\n|---|---|---|---|---|")
    convert(export(folder, "bed", 100))
    for suffix, (_, library, read) in FORMATS.items():
        # pandas takes minutes and gigabytes over hundreds of thousands of columns.
        n_variants = min(args.variants, 50_000) if suffix == "raw" else args.variants
        path = export(folder, suffix, n_variants)
        times = compare(partial(convert, path), partial(read, path), args.repeats)
        print(f"| {suffix}, {n_variants:,} SNPs | {library} | {times} |", flush=True)
    samples = [f"S{i}" for i in range(EXPRESSION_SAMPLES)]
    for missing in (0, 0.01):
        path = write_expression(folder / "expression.tsv", args.genes, samples, missing)
        times = compare(partial(read_expression, path), partial(read_by_pandas, path), args.repeats)
        size = f"{args.genes:,} × {len(samples)}, {missing:.0%} missing"
        print(f"| expression, {size} | pandas | {times} |", flush=True)


def measure_memory(folder: Path, n_variants: int) -> None:
    print("\n| Job | Peak memory (MiB) |\n|---|---|")
    bed = export(folder, "bed", n_variants)
    for n_samples in (400, 1600, 6400):
        peak = peak_memory(partial(convert, widen(bed, n_samples)))
        print(f"| {n_variants:,} SNPs × {n_samples:,} samples | {peak:.0f} |", flush=True)
    fam = bed.with_suffix(".fam")
    expression = write_expression(folder / "expression.tsv", 2000, read_pedigree(fam)[0])
    settings = {"genotypes": bed, "expression": expression, "phenotypes": fam, "filters": FILTERS}
    peak = peak_memory(partial(write_store, settings, "network", folder / "store"))
    print(f"| prepare, {n_variants:,} SNPs of HLC and 2,000 genes | {peak:.0f} |")


def main() -> None:
    parser = command_parser(__doc__)
    parser.add_argument("--variants", type=int, default=358_499)
    parser.add_argument("--genes", type=int, default=40_000)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    pa.set_cpu_count(1)
    with tempfile.TemporaryDirectory() as scratch:
        compare_speed(Path(scratch), args)
        measure_memory(Path(scratch), args.variants)


if __name__ == "__main__":
    main()
