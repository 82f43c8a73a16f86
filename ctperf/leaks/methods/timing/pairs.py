"""The timing test on pairs that were measured elsewhere."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ....errors import InvalidInput
from ...result import Result
from ...settings import DEFAULT_ALPHA, Settings
from .conclusion import conclude
from .sequential import SequentialTest

_MOST_BATCH = 1 << 17
_LONGEST_NS = 1e18


def analyze_pairs(
    a_ns: ArrayLike,
    b_ns: ArrayLike,
    *,
    target: str,
    classes: tuple[str, str] = ("fixed", "random"),
    alpha: float = DEFAULT_ALPHA,
    tolerance_ns: float | None = None,
    notes: Sequence[str] = (),
) -> Result:
    """Test all the pairs (a[i], b[i]), whose two times must be exchangeable if nothing leaks."""
    settings = Settings(alpha=alpha, tolerance_ns=tolerance_ns)
    a, b = np.asarray(a_ns, np.float64), np.asarray(b_ns, np.float64)
    if a.ndim != 1 or a.shape != b.shape:
        raise InvalidInput(f"pairs need two lists of one length, not {a.shape} and {b.shape}")
    if len(a) < 2:
        raise InvalidInput(f"{target} has fewer than two pairs of times")
    pairs = np.column_stack([a, b])
    if not -_LONGEST_NS < pairs.min() <= pairs.max() < _LONGEST_NS:
        raise InvalidInput(f"{target} has a time that is not a number, or is over 30 years")

    test = SequentialTest(pairs, settings, recorded=True)
    start, looks = 0, []
    while start < len(pairs):
        batch = min(max(start // 8, 32), _MOST_BATCH)
        looks.append(test.add(pairs[start : start + batch]))
        start += batch
    return conclude(test, looks, pairs, target=target, classes=classes, notes=notes)
