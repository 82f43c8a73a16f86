"""Running sums of paired differences, clipped at every rung of a ladder of scales."""

from typing import NamedTuple

import numpy as np

from .martingales import Floats, log_evidence, log_mean_exp, sum_radius

RUNGS = 28
BASE = 4  # the rung that the warm-up sets; each rung is twice the one below

_BODY = slice(0, BASE + 3)
_MOST_CLIPPED = 0.15
_CLEAR_EVIDENCE = 7.0

# The intervals of all rungs hold together, so the data may choose which one to report.
_SHARES = np.where(np.arange(RUNGS) == BASE, 0.5, 0.5 / (RUNGS - 1))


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


class Ladder:
    """Keeps four sums for each band between two rungs, from which every statistic follows."""

    def __init__(self, warmup: Floats, least_clip: float) -> None:
        self._centre = float(np.median(warmup))
        # Clipping is about zero, which keeps symmetry, and so must leave room for a real shift.
        base = max(float(np.quantile(np.abs(warmup), 0.9)) + abs(self._centre), least_clip)
        self._clips = base * 2.0 ** (np.arange(RUNGS) - BASE)
        self._least_rung = int(np.searchsorted(self._clips, least_clip))
        self._bands = np.zeros((4, RUNGS + 1))
        self.count = 0

    def add(self, differences: Floats) -> None:
        band = np.searchsorted(self._clips, np.abs(differences))
        terms = (None, np.sign(differences), differences, differences**2)
        self._bands += [np.bincount(band, weights, RUNGS + 1) for weights in terms]
        self.count += len(differences)

    def body_evidence(self) -> float:
        """Log evidence that the differences lean one way, at the scales of ordinary noise."""
        total, squares = self._clipped()
        return float(log_mean_exp(log_evidence(total[_BODY], squares[_BODY])))

    def tail_evidence(self) -> float:
        """Log evidence that long delays fall on one class more often than on the other.

        Narrow bands see a delay of one length past the interrupts of other lengths.
        """
        single = self._bands[:2, BASE + 1 :]
        count, net = np.hstack([single, self._double_bands(), self._beyond()[:, BASE:]])
        return float(log_mean_exp(log_evidence(net, count)))

    def estimate(self, alpha: float, *, generous: bool) -> Estimate:
        """The mean at the lowest clip that spares most differences.

        A `generous` clip, for sizing a leak, also spares any delays that favour one class, and
        rises further while that costs little precision.
        """
        total, squares = self._clipped()
        centre = np.clip(self._centre / self._clips, -1, 1)
        reach = 1 + np.abs(centre)
        scatter = np.maximum(squares - 2 * centre * total + self.count * centre**2, 0)
        radii = sum_radius(scatter / reach**2, alpha * _SHARES) * reach * self._clips / self.count

        rung = max(self._least_rung, self._rung_passed_by(_MOST_CLIPPED * self.count))
        if generous:
            lopsided = [
                BASE + 2 + int(band)
                for count, net in (self._double_bands(), self._beyond()[:, BASE:])
                for band in np.flatnonzero(log_evidence(net, count) > _CLEAR_EVIDENCE)
            ]
            affordable = np.flatnonzero(radii <= 1.5 * radii[rung])
            rung = min(max([rung, *lopsided, int(affordable[-1])]), RUNGS - 1)
        clip = float(self._clips[rung])
        deviation = float(np.sqrt(scatter[rung] / self.count)) * clip
        return Estimate(float(total[rung]) * clip / self.count, float(radii[rung]), clip, deviation)

    def rare_delays(self, alpha: float) -> tuple[float, float]:
        """A delay that noise seldom reaches, and a bound on how much oftener one class has it."""
        rung = max(BASE, self._rung_passed_by(max(self.count / 500, 5)))
        count, net = self._beyond()[:, rung]
        excess = abs(net) + sum_radius(np.array([count]), alpha / RUNGS)[0]
        return float(self._clips[rung]), min(1.0, float(excess) / self.count)

    def _beyond(self) -> Floats:
        """For each rung, how many differences pass it, and the sum of their signs."""
        return np.cumsum(self._bands[:2, :0:-1], axis=1)[:, ::-1]

    def _double_bands(self) -> Floats:
        return self._bands[:2, BASE + 1 : -1] + self._bands[:2, BASE + 2 :]

    def _rung_passed_by(self, most: float) -> int:
        return min(int(np.count_nonzero(self._beyond()[0] > most)), RUNGS - 1)

    def _clipped(self) -> tuple[Floats, Floats]:
        """For each rung, the sum and sum of squares of the clipped differences, in clips."""
        count, net = self._beyond()
        total, squares = np.cumsum(self._bands[2:, :-1], axis=1)
        return total / self._clips + net, squares / self._clips**2 + count
