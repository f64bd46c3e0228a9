"""Finding numbers that are codes and not measurements."""

import re

import numpy as np

from genopath.errors import UserError

# What questionnaires and databases write for no value: 9, 99, 998, -999, 77, 8888 and so on.
_SENTINEL = re.compile(r"-?(9+|9+[5-8]|77+|88+)")
_GAP = 3  # standard deviations between a code and the nearest other value
_LARGEST_SCORE = 120  # Ages, years of school and test scores are whole numbers up to this.


def missing_codes(values: np.ndarray) -> list[float]:
    """The values that look like codes for no value. NaN is ignored.

    These are a few negative whole numbers in a column with no other negative value, and a zero
    or a sentinel such as 999 that lies far from all other values.
    """
    values = values[~np.isnan(values)]
    levels = np.unique(values)
    negative, others = levels[levels < 0], levels[levels >= 0]
    # A score from -2 to 2 has many negative values, and no fractions.
    are_odd = 5 * (values < 0).sum() < len(values) or not are_whole(others)
    if 0 < len(negative) <= 5 and are_whole(negative) and len(others) > 1 and are_odd:
        return negative.tolist()
    ends = np.unique(np.r_[levels[:5], levels[-5:]]).tolist()
    codes = [end for end in ends if end == 0 or _SENTINEL.fullmatch(f"{end:.15g}")]
    # Small candidates may be most of the true values, so try again with only the larger ones.
    for least in (0, 1, 100):
        some = [code for code in codes if abs(code) >= least]
        rest = values[~np.isin(values, some)]
        if not some or 2 * len(rest) <= len(values) or np.ptp(rest) == 0:
            continue
        gap = _GAP * rest.std()
        if far := [code for code in some if not rest.min() - gap <= code <= rest.max() + gap]:
            return far
    return []


def stop_on_codes(where: str, name: str, codes: list[float]) -> None:
    if codes:
        shown = ", ".join(f"{code + 0:.15g}" for code in codes)
        quoted = name.replace("\\", "\\\\").replace('"', '\\"')
        raise UserError(
            f"{where} has {shown}, unlike its other values, which may be a code for no value.\n"
            f'If so, add to the config: missing_values: [{{"{quoted}": [{shown}]}}]. '
            f'If not, add: column_kinds: {{"{quoted}": quantity}}'
        )


def are_whole(values: np.ndarray) -> bool:
    return not (values > np.floor(values)).any()


def is_score(values: np.ndarray) -> bool:
    """Whether a column is small whole numbers that vary, as an age, a sex or a plate is."""
    values = values[~np.isnan(values)]
    if not (len(values) and are_whole(values) and np.ptp(values) > 0):
        return False
    return bool(np.abs(values).max() <= _LARGEST_SCORE and np.mean(values == 0) < 0.8)
