"""How large a cohort is, as far as that can be told before it is read."""

import hashlib
import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from genopath import sources
from genopath.checksums import checksum
from genopath.config import Config, input_files, layer_list
from genopath.files import atomic, split_sheet
from genopath.formats.shapes import shape
from genopath.locations import cache_folder


@dataclass(frozen=True)
class Sizes:
    samples: int
    snps: int
    layers: dict[str, int]  # each middle layer's number of features
    phenotypes: int
    rois: int

    @property
    def genotypes(self) -> int:
        return self.samples * self.snps

    @property
    def expression(self) -> int:
        """The number of values in all middle layers."""
        return self.samples * sum(self.layers.values())


def measure(config: Config) -> Sizes:
    """Sizes from the start of each file. Only `gene_shards: each` needs an exact count."""
    files = input_files(config)
    shapes = {
        key: [shape(path) for path in files.get(key, [])]
        for key in ("genotypes", "phenotypes", "rois")
    }
    # A table can lie either way round. Samples are the side that two files have most nearly alike.
    # Beside a GWAS there may be no table of traits, and samples are then taken to be the fewer.
    tables = shapes["phenotypes"] + shapes["rois"]
    sides = tables[0] if tables else [min(shape((files.get("layers") or files["genotypes"])[0]))]
    samples = min(product(shapes["genotypes"][0], sides), key=lambda pair: _apart(*pair))[0]

    def variables(key: str) -> int:
        return sum(_other_side(sides, samples) for sides in shapes[key])

    def features(path: Path) -> int:
        exact = config["fanout"]["gene_shards"] == "each"
        return (
            _count_features(config, path, samples) if exact else _other_side(shape(path), samples)
        )

    return Sizes(
        samples=samples,
        snps=variables("genotypes"),
        layers={layer["name"]: features(Path(layer["file"])) for layer in layer_list(config)},
        phenotypes=len(config["phenotype_columns"] or []) or variables("phenotypes"),
        rois=variables("rois"),
    )


def _apart(one: int, other: int) -> float:
    return abs(math.log((one + 1) / (other + 1)))


def _other_side(sides: Iterable[int], samples: int) -> int:
    return max(sides, key=lambda side: _apart(side, samples))


def _count_features(config: Config, path: Path, samples: int) -> int:
    file, sheet = split_sheet(path)
    key = repr((checksum(file), sheet, sources.digest("genopath.formats.expression"), samples))
    record = cache_folder() / "gene-counts" / hashlib.sha256(key.encode()).hexdigest()[:16]
    if not record.exists():
        from genopath.formats.expression import read_expression

        sides = read_expression(path, tuple(map(str, config["missing_values"]))).values.shape
        with atomic(record) as partial:
            partial.write_text(str(_other_side(sides, samples)))
    return int(record.read_text())
