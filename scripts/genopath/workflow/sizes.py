"""How large a cohort is, as far as that can be told before it is read."""

import hashlib
import math
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from genopath import sources
from genopath.config import Config, input_files, layer_list
from genopath.files import atomic, sha256, split_sheet
from genopath.formats.shapes import shape
from genopath.locations import cache_folder

_HASHED_BYTES = 1_000_000  # Snakemake's own limit for comparing inputs by content


@dataclass(frozen=True)
class Sizes:
    samples: int
    snps: int
    genes: int
    phenotypes: int
    rois: int

    @property
    def genotypes(self) -> int:
        return self.samples * self.snps


def measure(config: Config) -> Sizes:
    """Sizes from the start of each file. Only `gene_shards: each` needs an exact count."""
    files = input_files(config)
    shapes = {
        key: [shape(path) for path in files.get(key, [])]
        for key in ("genotypes", "layers", "phenotypes", "rois")
    }
    # A table can lie either way round. Samples are the side that two files have most nearly alike.
    traits = (shapes["phenotypes"] + shapes["rois"])[0]
    samples = min(product(shapes["genotypes"][0], traits), key=lambda pair: _apart(*pair))[0]

    def variables(key: str) -> int:
        return sum(max(sides, key=lambda side: _apart(side, samples)) for sides in shapes[key])

    exact = config["fanout"]["gene_shards"] == "each"
    layers = [Path(layer["file"]) for layer in layer_list(config)]
    return Sizes(
        samples=samples,
        snps=variables("genotypes"),
        genes=sum(_count_genes(path, config, samples) for path in layers)
        if exact
        else variables("layers"),
        phenotypes=len(config["phenotype_columns"] or []) or variables("phenotypes"),
        rois=variables("rois"),
    )


def fingerprint(path: Path) -> str:
    """Changes with a file, even if an older one takes its place, which Snakemake would miss."""
    status = path.stat()
    if status.st_size < _HASHED_BYTES:
        return sha256(path)[:16]
    return f"{status.st_size}-{status.st_mtime_ns}"


def _apart(one: int, other: int) -> float:
    return abs(math.log((one + 1) / (other + 1)))


def _count_genes(path: Path, config: Config, samples: int) -> int:
    key = repr(
        (
            path,
            fingerprint(split_sheet(path)[0]),
            sources.digest("genopath.formats.expression"),
            samples,
        )
    )
    record = cache_folder() / "gene-counts" / hashlib.sha256(key.encode()).hexdigest()[:16]
    if not record.exists():
        from genopath.formats.expression import read_expression

        sides = read_expression(path, tuple(map(str, config["missing_values"]))).values.shape
        with atomic(record) as partial:
            partial.write_text(str(max(sides, key=lambda side: _apart(side, samples))))
    return int(record.read_text())
