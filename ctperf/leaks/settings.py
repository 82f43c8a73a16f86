"""The validated options of a timing audit."""

import math
from dataclasses import dataclass

from .. import _checks as checks
from ..errors import InvalidInput

DEFAULT_ALPHA = 1e-6
DEFAULT_SECONDS = 10.0
_LEAST_ALPHA = 1e-200  # the tests split it further, and no share may round to zero
_LEAST_HANG_SECONDS = 5.0
_MIN_SECONDS = 4.0
_AMPLE_PAIRS = 10_000  # these miss a slow input of 1 in 1,024 once in 17,000 runs


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Limits and thresholds for the timing test.

    The default tolerance is the larger of 0.1 ns and 0.1% of the call. By default, the audit of a
    slow call may stop after 4 s, once it has 10,000 pairs; `min_seconds` replaces that rule.
    """

    alpha: float = DEFAULT_ALPHA
    tolerance_ns: float | None = None
    tolerance_share: float = 0.0  # of the call, where that is more than `tolerance_ns`
    seconds: float = DEFAULT_SECONDS
    min_seconds: float | None = None  # after which a slow call may stop with a small sample
    must_decide: bool = True  # if not, a budget spent with no sign of a leak gives clean
    most_seconds: float | None = None  # the run may go on this long, if that would decide it

    def __post_init__(self) -> None:
        limits = {"alpha": 1, "seconds": math.inf}
        limits |= {} if self.tolerance_ns is None else {"tolerance_ns": 1e12}
        limits |= {} if self.most_seconds is None else {"most_seconds": math.inf}
        for name, limit in limits.items():
            # As true floats, since a Fraction or a number of NumPy's would not reach JSON.
            object.__setattr__(self, name, checks.positive(name, getattr(self, name), below=limit))
        if self.alpha < _LEAST_ALPHA:
            raise InvalidInput(f"alpha must be at least {_LEAST_ALPHA:g}, not {self.alpha:g}")

    @property
    def has_explicit_tolerance(self) -> bool:
        """Whether a tolerance was given. Only then can it excuse a detected difference."""
        return self.tolerance_ns is not None

    @property
    def hang_seconds(self) -> float:
        """How long a batch of calls may run before the target is reported as hung."""
        return min(max(_LEAST_HANG_SECONDS, self.seconds / 2), 3600)

    @property
    def ample_pairs(self) -> int:
        """How many pairs a clean verdict should have, if the budget allows."""
        return _AMPLE_PAIRS if self.min_seconds is None else 0

    def has_waited(self, seconds: float, pairs: int) -> bool:
        """Whether the audit of a slow call has run long enough to stop with a small sample."""
        least = _MIN_SECONDS if self.min_seconds is None else self.min_seconds
        return seconds >= least and pairs >= self.ample_pairs

    def tolerance_for(self, call_ns: float) -> float:
        if self.tolerance_ns is None:
            return max(0.1, call_ns / 1000)
        return max(self.tolerance_ns, call_ns * self.tolerance_share)
