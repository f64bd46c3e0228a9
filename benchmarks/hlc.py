"""Genotypes from Debian's gemma-doc, above all HLC (427 people, 358,499 SNPs)."""

import gzip
import sys
from pathlib import Path

from genopath.files import atomic

PACKED = Path("/usr/share/doc/gemma/example")
UNPACKED = Path(__file__).parents[1] / "results/benchmarks/hlc"


def hlc_bed() -> Path:
    return example_bed("HLC")


def example_bed(stem: str) -> Path:
    """The path of an example's .bed file, unpacked with its .bim and .fam on first use."""
    for name in (f"{stem}.bed", f"{stem}.bim", f"{stem}.fam"):
        packed = PACKED / f"{name}.gz"
        if (UNPACKED / name).exists():
            continue
        if not packed.exists():
            sys.exit(f"{packed} is missing. Install Debian's gemma-doc package.")
        with atomic(UNPACKED / name) as partial:
            partial.write_bytes(gzip.decompress(packed.read_bytes()))
    return UNPACKED / f"{stem}.bed"
