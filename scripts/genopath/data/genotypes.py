"""Streaming genotypes into the store: filtered, in genome order, and identical SNPs once."""

import os
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from genopath.data import encode
from genopath.data.findings import Findings
from genopath.data.identity import CheckedSnps
from genopath.data.store import map_positions
from genopath.errors import UserError
from genopath.formats.chromosomes import chromosome_ranks
from genopath.formats.genotypes import Genotypes

_HEADER_BYTES = 128  # What NumPy writes for any matrix within the limits.
_COPY_BYTES = 1 << 20
_MAX_GAP = 32
_COMMON = 0.1  # minor allele frequency
_CHECKED_SNPS = (1024, 199, 99)  # on the autosomes, on X and on Y


def store_genotypes(
    genotypes: Genotypes,
    columns: np.ndarray,
    filters: dict[str, float],
    out: Path | None,
    findings: Findings,
) -> tuple[pd.DataFrame, CheckedSnps]:
    """Write the codes of the samples at `columns` to `out`, if given.

    Returns the markers, and the SNPs that are set aside to check the samples' identity.
    The SNPs that pass the filters are written in the input's order and then rearranged within the
    file, so that memory holds a block at a time.
    """
    reservoir = _Reservoir(genotypes.variants["chrom"], len(columns), filters["max_missing"])
    with (out or Path(os.devnull)).open("w+b") as file:
        file.write(bytes(_HEADER_BYTES))
        tallies, fingerprints = _encode(genotypes, columns, filters, file, reservoir)
        passed = _filter(genotypes, _failures(tallies, len(columns), filters), findings)
        rows = _genome_order(genotypes.variants, passed)
        column = _number_distinct(fingerprints[rows])
        if out:
            written = np.cumsum(passed) - 1
            _keep_rows(file, written[rows[_firsts(column)]], len(rows), len(columns))
    if "cm" in genotypes.variants:
        findings.notes.append(
            "The map is in cM, and so are all positions in the results. Distances in bases are "
            "unknown, so no gene is called local or nearby. To add them, give `markers` in bases."
        )
    markers = genotypes.variants.iloc[rows].reset_index(drop=True)
    markers = _oriented(markers, tallies[rows, encode.FLIPPED] == 1)
    minor = tallies[rows, encode.MINOR_STEPS] / (encode.FULL * tallies[rows, encode.OBSERVED])
    frequency = np.where(markers["sign"] > 0, minor, 1 - minor)
    markers = markers.assign(frequency=frequency, column=column)
    return markers, reservoir.snps(rows[_firsts(column)])


class _Reservoir:
    """A bounded choice of common SNPs on X, on Y and elsewhere.

    Those with the lowest fingerprints are kept, so the order of the input does not matter.
    """

    def __init__(self, chrom: pd.Series, width: int, max_missing: float) -> None:
        self._chrom, self._width, self._max_missing = chrom, width, max_missing
        self._group = (chrom.isin(["X"]) + 2 * chrom.isin(["Y"])).to_numpy()
        self._limits = np.full(len(_CHECKED_SNPS), np.iinfo(np.uint64).max, np.uint64)
        self._codes: list[dict[int, np.ndarray]] = [{} for _ in _CHECKED_SNPS]  # by fingerprint
        self._keys: list[np.ndarray] = []
        self._offered = 0

    def offer(self, codes: np.ndarray, tally: np.ndarray, keys: np.ndarray) -> None:
        group = self._group[self._offered : self._offered + len(codes)]
        self._offered += len(codes)
        self._keys.append(keys)
        observed = tally[:, encode.OBSERVED]
        common = tally[:, encode.MINOR_STEPS] >= _COMMON * encode.FULL * observed
        complete = observed >= (1 - self._max_missing) * codes.shape[1]
        for row in np.flatnonzero(common & complete & (keys <= self._limits[group])).tolist():
            kept, most = self._codes[group[row]], _CHECKED_SNPS[group[row]]
            kept[int(keys[row])] = codes[row].copy()
            if len(kept) > 1.25 * most:
                self._codes[group[row]] = kept = {key: kept[key] for key in sorted(kept)[:most]}
                self._limits[group[row]] = max(kept)

    def snps(self, rows: np.ndarray) -> CheckedSnps:
        """Those among the input's `rows`, in that order."""
        pairs = zip(self._codes, _CHECKED_SNPS, strict=True)
        codes = {key: kept[key] for kept, most in pairs for key in sorted(kept)[:most]}
        keys = np.concatenate(self._keys)
        rows = rows[np.isin(keys[rows], np.array(list(codes), np.uint64))]
        chosen = np.array([codes[key] for key in keys[rows].tolist()], np.uint8)
        chosen = chosen.reshape(len(rows), self._width)
        return CheckedSnps(chosen, self._chrom.iloc[rows].reset_index(drop=True))


def _encode(
    genotypes: Genotypes,
    columns: np.ndarray,
    filters: dict[str, float],
    file: BinaryIO,
    reservoir: _Reservoir,
) -> tuple[np.ndarray, np.ndarray]:
    keys = encode.fingerprint_keys(len(columns))
    columns = columns.astype(np.uint32)
    tallies, fingerprints = [], []
    for dosages in genotypes.raw_blocks():
        codes, tally, fingerprint = encode.encode_block(dosages, columns, keys)
        failed = np.any(list(_failures(tally, len(columns), filters).values()), axis=0)
        file.write((codes[~failed] if failed.any() else codes).data)
        reservoir.offer(codes, tally, fingerprint[:, 0])
        tallies.append(tally)
        fingerprints.append(fingerprint)
    file.flush()
    return np.concatenate(tallies), np.concatenate(fingerprints)


def _failures(
    tallies: np.ndarray, n_samples: int, filters: dict[str, float]
) -> dict[str, np.ndarray]:
    """For each reason to drop a SNP, those that it applies to."""
    observed = tallies[:, encode.OBSERVED]
    maf = tallies[:, encode.MINOR_STEPS] / (encode.FULL * np.maximum(observed, 1))
    return {
        f"missing in over {100 * filters['max_missing']:g}% of samples": (
            (n_samples - observed) / n_samples > filters["max_missing"]
        ),
        "the same genotype in every sample": tallies[:, encode.VARIES] == 0,
        f"minor allele frequency under {filters['min_maf']:g}": maf < filters["min_maf"],
    }


def _filter(
    genotypes: Genotypes, failures: dict[str, np.ndarray], findings: Findings
) -> np.ndarray:
    """Which SNPs pass. The others are recorded, each under its first reason."""
    passed, counts = np.ones(len(genotypes.variants), bool), []
    for reason, fails in failures.items():
        findings.drop("SNPs", reason, genotypes.variants["snp"][passed & fails].tolist())
        counts.append(f"{reason}: {(passed & fails).sum():,}")
        passed &= ~fails
    if not passed.any():
        raise UserError(
            f"{genotypes.sources[0].path}: no SNP passes the filters ({'; '.join(counts)}).\n"
            "Check the file, or loosen `filters` in the config."
        )
    return passed


def _genome_order(variants: pd.DataFrame, passed: np.ndarray) -> np.ndarray:
    """The rows that `passed`, by chromosome, position and name, with unknown places last."""
    pos = map_positions(variants).to_numpy(float, na_value=2.0**63)
    chrom = chromosome_ranks(variants["chrom"])
    rows = np.flatnonzero(passed)
    rows = rows[np.lexsort((pos[rows], chrom[rows]))]
    # Sorting text is slow, so only the SNPs that share a place are sorted by name.
    same = (np.diff(pos[rows]) == 0) & (np.diff(chrom[rows]) == 0)
    tied = np.r_[same, False] | np.r_[False, same]
    by_name = rows[tied][variants["snp"].iloc[rows[tied]].argsort()]
    rows[tied] = by_name[np.lexsort((pos[by_name], chrom[by_name]))]
    return rows


def _number_distinct(fingerprints: np.ndarray) -> np.ndarray:
    """Number the distinct rows in order of first appearance."""
    column = pd.factorize(fingerprints[:, 0])[0]
    if (fingerprints[_firsts(column)[column], 1] == fingerprints[:, 1]).all():
        return column
    return pd.factorize(column * len(column) + pd.factorize(fingerprints[:, 1])[0])[0]


def _firsts(column: np.ndarray) -> np.ndarray:
    """Where each number first appears."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(column), prepend=-1))


def _keep_rows(file: BinaryIO, rows: np.ndarray, height: int, width: int) -> None:
    """Turn a file of `height` rows into a .npy file of `rows`, in that order."""
    # A row that has to move later would be overwritten first, so it waits beyond the end.
    later = np.flatnonzero(rows < np.arange(len(rows)))
    _copy_rows(file, rows[later], height, width)
    rows[later] = height + np.arange(len(later))
    in_place = int(np.cumprod(rows == np.arange(len(rows))).sum())
    _copy_rows(file, rows[in_place:], in_place, width)
    file.truncate(_HEADER_BYTES + len(rows) * width)
    file.seek(0)
    header = {"descr": "|u1", "fortran_order": False, "shape": (len(rows), width)}
    np.lib.format.write_array_header_1_0(file, header)
    assert file.tell() == _HEADER_BYTES


def _copy_rows(file: BinaryIO, rows: np.ndarray, to: int, width: int) -> None:
    """Rows that lie close together are read at once, with those between them."""
    windows = rows // (_COPY_BYTES // width + 1)
    breaks = np.flatnonzero((np.diff(windows) != 0) | (np.abs(np.diff(rows)) > _MAX_GAP)) + 1
    file.seek(_HEADER_BYTES + to * width)
    for run in filter(len, np.split(rows, breaks)):
        first, count = run.min(), np.ptp(run) + 1
        span = os.pread(file.fileno(), count * width, _HEADER_BYTES + first * width)
        file.write(np.frombuffer(span, np.uint8).reshape(count, width).take(run - first, 0).data)
    file.flush()


def _oriented(markers: pd.DataFrame, flipped: np.ndarray) -> pd.DataFrame:
    """Name the allele that the codes count, or where it has no name, note the sign."""
    effect, other = markers["effect_allele"], markers["other_allele"]
    swap = flipped & other.notna().to_numpy()
    return markers.assign(
        effect_allele=effect.mask(swap, other),
        other_allele=other.mask(swap, effect),
        sign=np.where(flipped & ~swap, -1, 1).astype(np.int8),
    )
