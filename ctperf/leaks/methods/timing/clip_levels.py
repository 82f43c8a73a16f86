"""Statistics of paired differences, clipped at each of 31 levels that double in size.

One interrupt can outweigh thousands of honest measurements, and the bounds in `martingales` need
bounded terms. So each difference d is clipped to [-c, c] (winsorised), which keeps it symmetric if
nothing leaks. A low clip sees a small, steady shift; a high one sees a long, rare delay. The right
clip is not known in advance, so all are kept, and they share alpha.

Example: the differences 3, -1, 4 and -9000 ns have a mean of -2248.5, all due to one interrupt.
Clipped at 4 they are 3, -1, 4 and -4, with a mean of 0.5. In units of the clip, their sum is 0.5
and their sum of squares is 2.625, which is all that `martingales` needs.

A band is the range of sizes between two neighbouring levels. Each band keeps a count, and sums of
the signs, values and squares of its differences. Those give the clipped sums at every level.
"""

import math
from typing import NamedTuple

import numpy as np

from .martingales import Floats, log_evidence, log_mean_exp, sum_radius, terms_needed

LEVELS = 31
BASE = 7  # the level at the scale of the noise; each level is twice the one below

_BODY = slice(0, BASE + 3)
_MOST_CLIPPED = 0.15
_CLEAR_EVIDENCE = 7.0

# Shares of alpha. All the intervals hold together, so the data may choose which one to report.
_FOR_MEANS, _FOR_COUNTS = 0.95, 0.05
_ABOVE = LEVELS - BASE - 1
_HELD_OUT_SHARES = np.repeat([0.35 / BASE, 0.5, 0.15 / _ABOVE], [BASE, 1, _ABOVE])
_CENTRE_STEPS = 8  # a scatter is taken about a multiple of an eighth of the clip, most likely zero
_ZERO_CENTRE_SHARE = 0.9


class Estimate(NamedTuple):
    """A mean of differences clipped to ±`clip`, with the half-width of its interval."""

    value: float
    radius: float
    clip: float
    deviation: float  # of one clipped difference

    @property
    def interval(self) -> tuple[float, float]:
        return self.value - self.radius, self.value + self.radius

    @property
    def bound(self) -> float:
        return abs(self.value) + self.radius


class ClipLevels:
    """The sums for each band, and the evidence and intervals that follow from them.

    The differences in `sample` set the levels. If they are not `held_out` of the test, two things
    keep it valid. Only their absolute values are used, which swapping a pair does not change. And
    the levels are powers of two, with alpha shared among all that could have been chosen.
    """

    def __init__(self, sample: Floats, least_clip: float, *, held_out: bool = True) -> None:
        sizes = np.abs(sample)
        # Clipping is about zero, which keeps symmetry, and so must leave room for a real shift.
        room = abs(float(np.median(sample if held_out else sizes)))
        base = max(float(np.quantile(sizes, 0.9)) + room, least_clip)
        if not held_out:
            base = 2.0 ** round(math.log2(base))
        self._clips = base * 2.0 ** (np.arange(LEVELS) - BASE)
        # No clip under 16 ns is ever reported. Those up to 2^25 ns get most, and 64 more the rest.
        absolute_shares = np.where(self._clips <= 2**25, 0.9 / 22, 0.1 / 64)
        self._shares = _HELD_OUT_SHARES if held_out else absolute_shares
        self._bands = np.zeros((4, LEVELS + 1))
        self.least_clip = least_clip
        self.count = 0

    def add(self, differences: Floats) -> None:
        band = np.searchsorted(self._clips, np.abs(differences))
        terms = (None, np.sign(differences), differences, differences**2)
        self._bands += [np.bincount(band, weights, LEVELS + 1) for weights in terms]
        self.count += len(differences)

    def body_evidence(self) -> float:
        """Return the log e-value for a shift, at the levels of ordinary noise."""
        total, squares = self._clipped()
        return float(log_mean_exp(log_evidence(total[_BODY], squares[_BODY])))

    def tail_evidence(self) -> float:
        """Log evidence that long delays fall on one class more often than on the other.

        Narrow bands see a delay of one length past the interrupts of other lengths.
        """
        single = self._bands[:2, BASE + 1 :]
        count, net = np.hstack([single, self._double_bands(), self._beyond()[:, BASE:]])
        return float(log_mean_exp(log_evidence(net, count)))

    def student_surprise(self) -> float:
        """Return -log of a bound on the p-value of Student's t-test.

        That assumes normal noise, so it proves no leak. But it marks a gross one in a handful of
        pairs, long before a test of signs can.
        """
        total, squares = (float(sums[BASE + 2]) for sums in self._clipped())
        explained = total**2 / (self.count * squares) if squares else 0.0
        return -(self.count - 1) / 2 * math.log(max(1 - explained, 1e-4))

    def estimate(self, alpha: float, *, widened: bool, delay_ns: float = 0) -> Estimate:
        """Estimate the mean, at the lowest level that leaves most differences unclipped.

        A `widened` clip is for measuring a leak that was found. It is raised above `delay_ns` and
        above any delays that favour one class, and further while that costs little precision.
        """
        means = self._means(alpha)
        level = self._sparing_level()
        if widened:
            lopsided = [
                BASE + 2 + int(band)
                for count, net in (self._double_bands(), self._beyond()[:, BASE:])
                for band in np.flatnonzero(log_evidence(net, count) > _CLEAR_EVIDENCE)
            ]
            _, radii, *_ = means
            affordable = np.flatnonzero(radii <= 1.5 * radii[level])
            sparing = int(np.searchsorted(self._clips, delay_ns))
            level = min(max([level, *lopsided, sparing, int(affordable[-1])]), LEVELS - 1)
        return Estimate(*means[:, level].tolist())

    def shifts(self, alpha: float) -> list[Estimate]:
        """Bounds on a shift between the classes from each lower clip, the highest first.

        Where most pairs are disturbed and the rest are quiet, these are far tighter than
        `estimate`. A low clip c shrinks a shift, so that is undone. If the shift is s >= 0, then
        clip(d - s) is symmetric, and clip(d) exceeds it by at least min(s, c/2) when |d| <= c/2.
        So a clipped mean of at most m, with a share of at least q of the pairs within c/2, gives
        s <= m/q, provided that this is under c/2. Each interval is widened to take in zero.
        """
        means, inside = self._means(alpha), self._inside()
        least_inside = inside - sum_radius(inside, alpha * _FOR_COUNTS * self._shares)
        found = []
        for level in reversed(range(self._least_level(), self._sparing_level())):
            if least_inside[level] > 0:
                value, radius, clip, deviation = means[:, level].tolist()
                gain = self.count / float(least_inside[level])
                shift = Estimate(gain * value, gain * max(radius, abs(value)), clip, deviation)
                found += [shift] if shift.bound < clip / 2 else []
        return found

    def pairs_to_bound(self, radius: float, alpha: float, *, by_shifts: bool) -> float:
        """Estimate the total of pairs that brings `estimate`, or `shifts`, to this radius."""
        _, _, clips, deviations = self._means(alpha)
        top = self._sparing_level()
        kept = np.where(np.arange(LEVELS) == top, 1, 0.9 * self._inside() / self.count)
        return min(
            terms_needed(
                deviations[level] / clips[level],
                max(kept[level] * radius / clips[level], 1e-12),
                alpha * self._shares[level],
            )
            for level in range(self._least_level() if by_shifts else top, top + 1)
        )

    def rare_delays(self, alpha: float) -> tuple[float, float]:
        """Return a delay that noise seldom reaches, and a bound on its excess rate in one class."""
        level = max(BASE, self._level_passed_by(max(self.count / 500, 5)))
        count, net = self._beyond()[:, level]
        excess = abs(net) + sum_radius(np.array([count]), alpha * self._shares[level])[0]
        return float(self._clips[level]), min(1.0, float(excess) / self.count)

    def _means(self, alpha: float) -> Floats:
        """A column for each level, with the fields of an `Estimate`."""
        total, squares = self._clipped()
        centre = np.round(_CENTRE_STEPS * total / self.count) / _CENTRE_STEPS
        share = np.where(centre, (1 - _ZERO_CENTRE_SHARE) / (2 * _CENTRE_STEPS), _ZERO_CENTRE_SHARE)
        reach = 1 + np.abs(centre)
        scatter = np.maximum(squares - 2 * centre * total + self.count * centre**2, 0)
        radii = reach * sum_radius(scatter / reach**2, alpha * _FOR_MEANS * self._shares * share)
        rows = [total / self.count, radii / self.count, np.ones(LEVELS)]
        means: Floats = np.array([*rows, np.sqrt(scatter / self.count)]) * self._clips
        return means

    def _least_level(self) -> int:
        return min(int(np.searchsorted(self._clips, self.least_clip)), LEVELS - 1)

    def _sparing_level(self) -> int:
        return max(self._least_level(), self._level_passed_by(_MOST_CLIPPED * self.count))

    def _inside(self) -> Floats:
        """For each level, how many differences are known to lie within half of it."""
        return np.append(0, np.cumsum(self._bands[0, : LEVELS - 1]))

    def _beyond(self) -> Floats:
        """For each level, how many differences pass it, and the sum of their signs."""
        return np.cumsum(self._bands[:2, :0:-1], axis=1)[:, ::-1]

    def _double_bands(self) -> Floats:
        return self._bands[:2, BASE + 1 : -1] + self._bands[:2, BASE + 2 :]

    def _level_passed_by(self, most: float) -> int:
        return min(int(np.count_nonzero(self._beyond()[0] > most)), LEVELS - 1)

    def _clipped(self) -> tuple[Floats, Floats]:
        """For each level, the sum and sum of squares of the clipped differences, in clips."""
        count, net = self._beyond()
        total, squares = np.cumsum(self._bands[2:, :-1], axis=1)
        return total / self._clips + net, squares / self._clips**2 + count
