"""The statistic of dudect (Reparaz, Balasch and Verbauwhede), shown for those who know it."""

import numpy as np

from .martingales import Floats

_CROPS = 1 - 0.5 ** (np.arange(1, 101) / 10)
_LEAST_KEPT = 30


def max_t(pairs: Floats) -> float | None:
    """The largest |t| of Welch's tests on all times, 100 crops, and centred squares.

    dudect calls more than 10 a leak. It plays no part in a verdict here.
    """
    limits = np.append(np.quantile(pairs[:: 1 + len(pairs) // 100_000], _CROPS), np.inf)
    shift = limits[0]  # keeps the sums of squares from cancelling
    (count_a, mean_a, error_a), (count_b, mean_b, error_b) = (
        _moments(times.astype(np.float64) - shift, limits - shift) for times in pairs.T
    )
    error = error_a + error_b
    usable = (np.minimum(count_a, count_b) >= _LEAST_KEPT) & (error > 1e-12)
    if not usable.any():
        return None
    return float((np.abs(mean_a - mean_b)[usable] / np.sqrt(error[usable])).max())


def _moments(times: Floats, limits: Floats) -> tuple[Floats, Floats, Floats]:
    """For each test, the count, the mean and the squared standard error."""
    times.sort()
    kept = np.searchsorted(times, limits)
    squares = (times - times.mean()) ** 2
    count = np.maximum(np.append(kept, len(times)), 2.0)
    mean = np.append(np.cumsum(times)[kept - 1], squares.sum()) / count
    second = np.append(np.cumsum(times**2)[kept - 1], (squares**2).sum()) / count
    return count, mean, (second - mean**2) / (count - 1)
