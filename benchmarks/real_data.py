"""Real cohorts: those beside a clone, and Geuvadis chromosome 22 from Debian's qtltools-example."""

import gzip
import io
import tarfile
from pathlib import Path

import pandas as pd

from genopath.files import atomic

DATA = Path(__file__).parents[2] / "shared/data"
LIVER, YEAST = DATA / "mouse-bxh-liver", DATA / "yeast-byxrm"
GEUVADIS_VCF, GEUVADIS_BED = "genotypes.chr22.vcf.gz", "genes.50percent.chr22.bed.gz"

_ARCHIVE = Path("/usr/share/doc/qtltools/examples/examples.tar.xz")
_UNPACKED = Path(__file__).parents[1] / "results/benchmarks/geuvadis"


def geuvadis_folder() -> Path:
    """The genotypes, expression and covariates, unpacked on first use."""
    if not _UNPACKED.exists():
        with tarfile.open(_ARCHIVE) as archive, atomic(_UNPACKED) as folder:
            folder.mkdir()
            for member in archive:
                if member.isfile() and (name := Path(member.name).name).startswith("gen"):
                    (folder / name).write_bytes(archive.extractfile(member).read())
    return _UNPACKED


def geuvadis_genes() -> dict[str, pd.DataFrame]:
    """A cohort's `expression` and `genes`."""
    bed = pd.read_table(geuvadis_folder() / GEUVADIS_BED).set_index("gene")
    genes = bed[["end"]].assign(chrom="22", start=bed["end"]).reset_index()
    return {"expression": bed.iloc[:, 5:].T, "genes": genes}


def geuvadis_variants(thinning: int) -> pd.DataFrame:
    """One in so many of the VCF's rows, as text."""
    with gzip.open(geuvadis_folder() / GEUVADIS_VCF, "rt") as vcf:
        lines = [line for line in vcf if not line.startswith("##")]
    return pd.read_table(io.StringIO("".join([lines[0], *lines[1::thinning]])))
