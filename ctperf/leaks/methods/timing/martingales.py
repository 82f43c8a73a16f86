"""The two inequalities behind every timing verdict. Both hold at all times at once.

Neither assumes that measurements are independent or alike, so drift cannot break them.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

SUSPICIOUS = math.log(30)  # evidence that is raised, though it may be far short of 1/alpha

# Each prior is tightest when the sum of squares is some ten times as large.
_PRIORS = np.array([[2.0], [200.0], [20_000.0]])

_BETS = 0.75 * 0.5 ** np.arange(14.0)[:, None]
_BET_COSTS = -np.log1p(-_BETS) - _BETS


def log_mean_exp(logs: Floats) -> Floats:
    """Average along the first axis, in logarithms. An average of e-processes is one too."""
    top = logs.max(axis=0)
    mean: Floats = top + np.log(np.exp(logs - top).mean(axis=0))
    return mean


def log_evidence(total: Floats, squares: Floats) -> Floats:
    """The evidence that terms with this sum and sum of squares are not symmetric about zero.

    If each term is symmetric given the past, exp(b * total - b^2 * squares / 2) is a
    supermartingale for every b (de la Peña). This is its average over normal priors on b, so by
    Ville's inequality it ever passes 1/alpha with probability at most alpha.
    """
    variance = _PRIORS + squares
    return log_mean_exp((np.log(_PRIORS / variance) + total**2 / variance) / 2)


def sum_radius(squares: Floats, alpha: Floats | float) -> Floats:
    """How far a sum of terms in [-1, 1] can ever stray from the sum of their conditional means.

    For x >= -1 and a bet b in [0, 1), exp(b * x - (-log(1 - b) - b) * x^2) <= 1 + b * x (Fan,
    Grama and Liu), which gives the empirical Bernstein bound of Howard, Ramdas, McAuliffe and
    Sekhon. `alpha` is shared among a grid of bets and the two directions.
    """
    penalty = np.log(2 * len(_BETS)) - np.log(alpha)
    radius: Floats = ((penalty + _BET_COSTS * squares) / _BETS).min(axis=0)
    return radius


def terms_needed(deviation: float, radius: float, alpha: float) -> float:
    """About how many terms in [-1, 1] bring the radius of their mean down to `radius`."""
    penalty = math.log(2 * len(_BETS)) - math.log(alpha)
    return 2 * penalty * ((deviation / radius) ** 2 + 1 / radius)
