"""Turning the measuring loop's ticks, in run order, into pairs of nanoseconds."""

import time
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..._measure import lib
from .martingales import Floats


def run_order(rng: np.random.Generator, pairs: int) -> NDArray[np.bool_]:
    """For each call, whether its class is the random one. A fair coin orders each pair."""
    first = rng.integers(2, size=pairs, dtype=np.bool_)
    return np.column_stack([first, ~first]).ravel()


def to_pairs(ticks: NDArray[np.uint64], is_random: NDArray[np.bool_]) -> Floats:
    # Signed, since a counter may step back when a thread changes core.
    times = ticks.view(np.int64).reshape(-1, 2) * _ns_per_tick()
    return np.where(is_random[::2, None], times[:, ::-1], times)


@cache
def _ns_per_tick() -> float:
    first_ns, first_ticks = _read_both_clocks()
    time.sleep(0.01)
    last_ns, last_ticks = _read_both_clocks()
    return (last_ns - first_ns) / (last_ticks - first_ticks)


def _read_both_clocks() -> tuple[int, int]:
    """Return simultaneous nanoseconds and ticks, from the quickest of several readings."""
    tries = [(time.perf_counter_ns(), lib.measure_now(), time.perf_counter_ns()) for _ in range(9)]
    before, ticks, after = min(tries, key=lambda reading: reading[2] - reading[0])
    return (before + after) // 2, ticks
