"""The mathematics of the timing test: e-values, and confidence sequences.

A t-test is valid only if the sample size is fixed beforehand. An audit looks at its data after
every batch and stops when it can, so it tests by betting instead.

Start with a wealth of 1, and before each pair of calls, bet on which class will be slower. If
nothing leaks, the game is fair, so the wealth is a nonnegative supermartingale. By Ville's
inequality, the chance that it EVER reaches 1/alpha is then at most alpha. The wealth is called an
e-value, and the code calls its logarithm the evidence. An average of e-values is an e-value, so
several bets and several tests are combined by averaging. Measurements need not be independent or
identically distributed, so drift does no harm.

Example: the fixed class is slower in 70 pairs of 100. Counting each pair as +1 or -1, the sum is
40 and the sum of squares is 100. A bet of b = 0.4 ends with exp(40 b - 100 b^2 / 2) = e^8, about
3,000. The best bet is not known in advance, so `log_evidence` averages over bets, and gets 123.
That is short of the default 1/alpha of 10^6, which 210 pairs of 300 pass with 6 * 10^8.

`sum_radius` turns the same idea into an interval: it keeps each mean against which no bet has won.

References:
    Ramdas, Grünwald, Vovk and Shafer, "Game-theoretic statistics and safe anytime-valid
    inference", Statistical Science, 2023. An introduction.
    Howard, Ramdas, McAuliffe and Sekhon, "Time-uniform, nonparametric, nonasymptotic confidence
    sequences", Annals of Statistics 49(2), 2021.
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
    """Return log(mean(exp(logs))) along the first axis, without overflow."""
    top = logs.max(axis=0)
    mean: Floats = top + np.log(np.exp(logs - top).mean(axis=0))
    return mean


def log_evidence(total: Floats, squares: Floats) -> Floats:
    """Return the log e-value against "terms with these sums are symmetric about zero".

    If each term is symmetric given the past, exp(b * total - b^2 * squares / 2) is a
    supermartingale for every b (de la Peña). This is its average over normal priors on b, so by
    Ville's inequality it ever passes 1/alpha with probability at most alpha.
    """
    variance = _PRIORS + squares
    return log_mean_exp((np.log(_PRIORS / variance) + total**2 / variance) / 2)


def sum_radius(squares: Floats, alpha: Floats | float) -> Floats:
    """Bound how far a sum of terms in [-1, 1] ever gets from the sum of their conditional means.

    For x >= -1 and a bet b in [0, 1), exp(b * x - (-log(1 - b) - b) * x^2) <= 1 + b * x (Fan,
    Grama and Liu), which gives the empirical Bernstein bound of Howard, Ramdas, McAuliffe and
    Sekhon. `alpha` is shared among a grid of bets and the two directions.
    """
    penalty = np.log(2 * len(_BETS)) - np.log(alpha)
    radius: Floats = ((penalty + _BET_COSTS * squares) / _BETS).min(axis=0)
    return radius


def terms_needed(deviation: float, radius: float, alpha: float) -> float:
    """Estimate how many terms in [-1, 1] bring the radius of their mean down to `radius`."""
    penalty = math.log(2 * len(_BETS)) - math.log(alpha)
    return 2 * penalty * ((deviation / radius) ** 2 + 1 / radius)
