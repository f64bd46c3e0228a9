"""How large a cohort is, as far as that can be told before it is read."""

import hashlib
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import compress, product
from pathlib import Path

from genopath import sources
from genopath.checksums import checksum
from genopath.config import Config, input_files, layer_list
from genopath.files import atomic, split_sheet
from genopath.formats.shapes import first_rows, shape
from genopath.locations import cache_folder


@dataclass(frozen=True)
class Sizes:
    samples: int
    snps: int
    layers: dict[str, int]  # each middle layer's number of features
    assayed: dict[str, int]  # and of samples
    phenotypes: int
    null_sets: int  # The phenotypes need so many sets of null copies.
    rois: int
    gwas: dict[str, int] = field(default_factory=dict)  # each file's number of rows

    @property
    def genotypes(self) -> int:
        return self.samples * self.snps

    @property
    def values(self) -> int:
        """The number of values in all middle layers."""
        return sum(features * self.assayed[name] for name, features in self.layers.items())

    def features(self, assay: str) -> int:
        return self.layers.get(assay, self.snps)

    def samples_of(self, assay: str) -> int:
        return self.assayed.get(assay, self.samples)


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
    snps, phenotypes, rois = (
        sum(_other_side(sides, samples) for sides in shapes[key]) for key in shapes
    )
    traits = first_rows(files["phenotypes"][0]) if config["phenotypes"] else []
    if traits and _apart(len(traits[0]), samples) < _apart(len(traits[0]), phenotypes):
        traits = list(map(list, zip(*traits, strict=False)))
    layers, assayed, ids = {}, {}, {cell for row in traits[1:] for cell in row[:2]}
    for layer in layer_list(config):
        name, path = layer["name"], Path(layer["file"])
        layers[name], assayed[name] = _layer_shape(path, samples, ids)
        if config["fanout"]["gene_shards"] == "each":
            layers[name] = _count_features(config, path, assayed[name])
    chosen = config["phenotype_columns"] or []
    phenotypes = len(chosen) or phenotypes
    null_sets = _null_sets(traits, chosen) or phenotypes
    gwas = {entry["name"]: shape(Path(entry["file"]))[0] for entry in config["gwas"] or []}
    return Sizes(samples, snps, layers, assayed, phenotypes, null_sets, rois, gwas)


def _layer_shape(path: Path, samples: int, ids: set[str]) -> tuple[int, int]:
    """Features and samples. If few samples have the layer, only their `ids` tell which is which."""
    (rows, columns), lines = shape(path), first_rows(path) or [[]]
    in_header = len(ids.intersection(lines[0])) / max(len(lines[0]), 1)
    in_rows = len(ids.intersection(cell for line in lines[1:] for cell in line[:1])) / len(lines)
    in_columns = in_header > in_rows
    if in_header == in_rows:
        in_columns = _apart(columns, samples) < _apart(rows, samples)
    return (rows, min(columns, samples)) if in_columns else (columns, min(rows, samples))


def _null_sets(traits: list[list[str]], chosen: list[str]) -> int:
    """Quantities that the same samples have share a set. A trait of classes has its own."""
    sets: set[object] = set()
    for name, *cells in list(zip(*traits, strict=False))[1:]:
        if name in (chosen or [name]):
            is_number = tuple(cell[-1:].isdigit() for cell in cells)
            sets.add(is_number if len(set(compress(cells, is_number))) > 3 else name)
    return len(sets)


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
