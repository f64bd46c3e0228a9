"""The inner loop of `prepare`: from a block of dosages to a byte per genotype."""

import numpy as np

from genopath.data.store import ALLELE
from genopath.jit import exact_kernel
from genopath.seeds import generator

# Dosages are first rounded to whole steps from 0 to FULL, a step being two codes. Rounding half
# to even commutes with counting the other allele, since FULL is even. All that follows is integer
# arithmetic, so the result cannot depend on which allele a file counts.
HALF = ALLELE // 2
FULL = 2 * HALF
_MISSING = 255

# The columns of a block's tallies.
OBSERVED, MINOR_STEPS, VARIES, FLIPPED = range(4)


def fingerprint_keys(n_samples: int) -> np.ndarray:
    """A pair of keys per 32-bit word of a row."""
    n_words = -(-n_samples // 4)
    return generator(0, "fingerprints").integers(2**64, size=(2, n_words), dtype=np.uint64)


@exact_kernel
def encode_block(
    dosages: np.ndarray, columns: np.ndarray, keys: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the codes of the samples at `columns`, and each variant's tallies and fingerprint.

    A fingerprint is two sums of a row's 32-bit words times random 64-bit `keys`. Two different
    rows get the same one with a probability of at most 2^-64.
    """
    n_variants, n_samples = len(dosages), len(columns)
    codes = np.empty((n_variants, n_samples), np.uint8)
    tallies = np.empty((n_variants, 4), np.int32)
    fingerprints = np.empty((n_variants, 2), np.uint64)
    steps = np.empty(dosages.shape[1], np.uint8)
    words = np.zeros(keys.shape[1], np.uint32)
    row = words.view(np.uint8)[:n_samples]
    for j in range(n_variants):
        _round(dosages[j], steps)
        for i in range(n_samples):
            row[i] = steps[np.uint64(columns[i])]  # Unsigned, it needs no check for wrapping.
        _encode_row(row, tallies[j])
        for i in range(n_samples):
            codes[j, i] = row[i]
        for k in range(2):
            total = np.uint64(0)
            for i in range(len(words)):
                total += keys[k, i] * np.uint64(words[i])
            fingerprints[j, k] = total
    return codes, tallies, fingerprints


@exact_kernel
def _round(dosages: np.ndarray, steps: np.ndarray) -> None:
    for i in range(len(dosages)):
        step = np.rint(dosages[i] * np.float32(HALF))
        step = np.float32(FULL) if step > FULL else step
        step = step if step > -HALF else np.float32(_MISSING)  # NaN fails this, as does -9.
        steps[i] = max(np.int32(step), np.int32(0))


@exact_kernel
def _encode_row(row: np.ndarray, tally: np.ndarray) -> None:
    """Turn one variant's steps into codes of its minor allele, in place."""
    missing = total = np.int32(0)
    lowest, above_highest = np.uint8(_MISSING), np.uint8(0)
    for i in range(len(row)):
        missing = np.int32(missing + (row[i] == _MISSING))
        total = np.int32(total + row[i])
        lowest = min(lowest, row[i])
        above_highest = max(above_highest, np.uint8(row[i] + 1))  # _MISSING wraps round to 0.
    observed, steps = len(row) - int(missing), int(total) - _MISSING * int(missing)
    flipped = steps > HALF * observed or steps == HALF * observed and _starts_high(row)
    if flipped:
        steps = FULL * observed - steps
    imputed = np.uint8(2 * (steps // max(observed, 1)) + 1)  # The odd code nearest to the mean.
    for i in range(len(row)):
        step = np.uint8(FULL - row[i]) if flipped else row[i]
        row[i] = imputed if row[i] == _MISSING else np.uint8(step + step)
    tally[OBSERVED], tally[MINOR_STEPS] = observed, steps
    tally[VARIES], tally[FLIPPED] = above_highest > lowest + 1, flipped


@exact_kernel
def _starts_high(row: np.ndarray) -> bool:
    """Of equally common alleles, the major is that of the first sample that leans either way."""
    for step in row:
        if step != HALF and step != _MISSING:
            return step > HALF
    return False
