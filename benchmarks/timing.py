"""Timing a piece of work, and showing how its repeats spread."""

import time
from collections.abc import Callable

import numpy as np


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def spread(values: np.ndarray) -> str:
    """The median and the range, to three digits."""
    median, low, high = (f"{float(f'{pick(values):.3g}'):,g}" for pick in (np.median, min, max))
    return f"{median} ({low}–{high})"
