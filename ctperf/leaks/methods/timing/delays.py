"""Checking whether delays longer than the tolerance fall mostly on one class.

A mean hides rare delays, and so does a clip. An imbalance alone is never reported as a leak. It
prevents a clean verdict, and stops a tolerance from excusing a difference that was detected.
"""

import math
from typing import NamedTuple

import numpy as np

from .martingales import Floats

_OCTAVES = 48  # above the tolerance
_OCTAVES_BELOW = 4
_BINS_AN_OCTAVE = 8
_BAND_OCTAVES = (1, 2, _OCTAVES)

# Levels of surprise: 8 delays, all in one class, reach the first, and 12 the second.
_SLIGHT = 7.9 * math.log(2)
_MARKED = 11.9 * math.log(2)
_SLIGHT_IF_COSTLY = 5.9 * math.log(2)  # if they would take an unclipped mean past the tolerance
_ONE_SIDED = 8
_FEW_DELAYS = 16
_LEAST_ISOLATED = 4  # delays that are slightly surprising, if no others are a quarter as long


class Imbalance(NamedTuple):
    """The most lopsided band of delays. `surprise` is a log likelihood ratio against chance."""

    surprise: float
    over_ns: float
    late_class: int
    late: int  # the pairs in which that class was late by so much
    other: int  # and those in which the other was

    @property
    def slight(self) -> bool:
        """Whether to measure more. Noise does this in about one look in a hundred."""
        return self.surprise >= _SLIGHT

    @property
    def marked(self) -> bool:
        """Too lopsided to put down to chance, even when there is no time to measure more."""
        one_sided = self.slight and self.late >= _ONE_SIDED and not self.other
        return one_sided or self.surprise >= _MARKED

    def is_certain(self, alpha: float) -> bool:
        """Whether a tolerance can no longer excuse a difference that was detected."""
        return self.surprise >= max(_MARKED, -math.log(alpha))


class Delays:
    """For each class, a histogram of how late it was against the other call of its pair."""

    def __init__(self, tolerance_ns: float) -> None:
        self._tolerance_ns = tolerance_ns
        steps = np.arange(-_OCTAVES_BELOW * _BINS_AN_OCTAVE, _OCTAVES * _BINS_AN_OCTAVE + 1)
        self._edges = tolerance_ns * 2.0 ** (steps / _BINS_AN_OCTAVE)
        self._counts = np.zeros((2, len(steps) + 1))
        lows = np.tile(np.arange(_OCTAVES), len(_BAND_OCTAVES))
        highs = lows + np.repeat(_BAND_OCTAVES, _OCTAVES)
        self._lows = tolerance_ns * 2.0**lows
        self._highs = np.where(highs < _OCTAVES, tolerance_ns * 2.0**highs, np.inf)

    def add(self, differences: Floats) -> None:
        width = self._counts.shape[1]
        bins = np.searchsorted(self._edges, np.abs(differences)) + width * (differences < 0)
        self._counts += np.bincount(bins, minlength=2 * width).reshape(2, width)

    def imbalance(self, *, slack_ns: float = 0, odds: float = 1) -> Imbalance:
        """Compare the classes' counts in each band.

        A shift that is to be excused tilts the counts too: it moves noise across the edges of a
        band, and the longer call meets more interrupts. So the other class is counted in a band
        that is wider by `slack_ns` each way, and chance may favour either class by `odds`.
        """
        late = self._between(self._lows, self._highs)
        other = self._between(self._lows - slack_ns, self._highs + slack_ns)[::-1]
        total, chance = late + other, odds / (1 + odds)
        surprise = _log_ratio(late, chance * total) + _log_ratio(other, (1 - chance) * total)
        # As in a Bayes factor, a slight tilt of many delays counts for less than its ratio.
        surprise -= np.log(np.maximum(total / _FEW_DELAYS, 1)) / 2
        nearby = self._between(self._lows / 4, np.full_like(self._highs, np.inf)).sum(axis=0)
        isolated = (late >= _LEAST_ISOLATED) & (late == nearby) & (other == 0)
        excess_ns = (late - other) * self._lows / self._counts.sum()
        costly = (excess_ns > self._tolerance_ns) & (surprise >= _SLIGHT_IF_COSTLY)
        surprise = np.where(isolated | costly, np.maximum(surprise, _SLIGHT), surprise)
        surprise *= (late > chance * total) & (self._lows - slack_ns >= self._edges[0])
        # Of bands that hold the same delays, the highest describes them best.
        best = np.lexsort((np.tile(self._lows, 2), surprise.ravel()))[-1]
        side, band = divmod(int(best), len(self._lows))
        counts = int(late[side, band]), int(other[side, band])
        return Imbalance(float(surprise[side, band]), float(self._lows[band]), side, *counts)

    def _between(self, lows: Floats, highs: Floats) -> Floats:
        """For each class and band, the delays in the bins that the band touches."""
        up_to = np.cumsum(self._counts, axis=1)
        first = np.maximum(np.searchsorted(self._edges, lows, "right") - 1, 0)
        counts: Floats = up_to[:, np.searchsorted(self._edges, highs)] - up_to[:, first]
        return counts


def _log_ratio(seen: Floats, expected: Floats) -> Floats:
    """seen * log(seen / expected), which is 0 where none was seen."""
    terms: Floats = seen * np.log(np.maximum(seen, 1) / np.maximum(expected, 1e-9))
    return terms
