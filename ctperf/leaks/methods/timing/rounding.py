"""How much of a difference the rounding of recorded times could hide.

A timer that is read before and after a call errs as often up as down, so its mean resolves far
below its step. A file does not say whether its times were made so, or were rounded afterwards. In
that case the mean is true only if the noise is wider than the step, and then few pairs tie.
"""

import numpy as np

from .martingales import Floats

_MOST_TIES = 0.25  # as with normal noise whose deviation is about one step
_FLOAT_ERROR = 1e-6  # of a time: what is left of converting units or subtracting timestamps
_COARSEST_STEP_NS = 1e9


def hidden_ns(pairs: Floats) -> float:
    """The step to which the times were rounded, or 0 if their noise is wide enough to undo it."""
    differences = pairs[:, 0] - pairs[:, 1]
    gaps = np.abs(differences - np.quantile(differences, 0.5, method="lower"))
    call_ns = float(np.median(pairs))
    error = _FLOAT_ERROR * abs(call_ns)
    if np.mean(gaps <= error) <= _MOST_TIES:
        return 0.0
    steps = gaps[gaps > error]
    # Not the least of them, since a few rows may have been written more finely than the rest.
    return float(np.quantile(steps, 0.1, method="lower")) if steps.size else unseen_step(call_ns)


def unseen_step(call_ns: float) -> float:
    """The largest step that a timer may have, if it has only ever shown this time."""
    return abs(call_ns) or _COARSEST_STEP_NS
