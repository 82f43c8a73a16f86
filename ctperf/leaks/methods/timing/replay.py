"""The replay test: timing the slowest and fastest random inputs again, as noise does not repeat.

One slow call proves nothing, and a rare input may never be drawn twice. So the inputs that stand
out in each batch are screened with a few more pairs, and the best goes on to a trial: fresh pairs
of it and the fixed input, in random order. Only the trial counts as evidence, so the choice of
input cannot bias it. Inputs are secret: they are handed back to the sampler, and never inspected.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from .martingales import SUSPICIOUS, Floats, log_mean_exp

_EXTREME_SHARE = 1 / 64  # of the inputs, at each end
_OUTLIER_SHARE = 1 / 8  # at most: interrupts can crowd a slow input out of the extremes
_OUTLIER_SCALE = 3  # times the median size of a difference
_LEAST_DELAY_NS = 1.0
_SCREENING = ((1, 1), (4, 3))  # for each round, the replays, and how many must stand out again
_RECENT_PAIRS = 512
_FEW_PAIRS = 64
_TRIAL_PAIRS = 8  # at a time, at first
_BATCH_NS = 2e8  # far below the time after which a batch is taken for hung
_BETS = np.array([[0.5], [0.9]])
_CLEAR_GAIN = 0.75  # 7 replays in 8: a trial that is cut short so has not cleared its input
_LOST = math.log(0.3)  # a trial ends when the cautious bet is down to this
_LEAST_GROWTH = 0.005  # and the mark rises with each replay, or a trial of ties would never end


class Replayable(Protocol):
    """A source of pairs that can time an earlier input again."""

    @property
    def can_replay(self) -> bool: ...

    def random_inputs(self, rows: Sequence[int]) -> list[Any]:
        """The inputs of the random class in these rows of the last sample."""

    def replay(self, inputs: Sequence[Any]) -> Floats:
        """A row of (fixed, that input) nanoseconds for each, taken in random order."""


class Suspect(NamedTuple):
    """An input whose trial showed that it differs, or was about to when time ran out."""

    delay_ns: float  # its median time less the fixed input's
    replays: int
    repeats: int  # the replays in which it stood out again


class Replays:
    """Looks for one input whose time differs from the fixed one's by more than `excused_ns`.

    A trial bets on each replay's gain: its delay beyond `excused_ns`, clipped and scaled to
    [-1, 1]. If the input does not differ, the mean gain is at most zero, so the wealth is a
    supermartingale. A bet of 0.5 multiplies it by 1 + 0.5 gain: ten gains of 1 make 1.5^10 = 57.7.

    The clip is two steps of the timer, so a long delay counts only by its sign, and one shorter
    than a step still shows in the mean. Trial j gets 1 / (j (j + 1)) of the initial wealth, which
    sums to 1 over all trials.
    """

    def __init__(
        self,
        sampler: Replayable,
        warmup: Floats,
        *,
        alpha: float,
        excused_ns: float,
        has_time: Callable[[], bool],
    ) -> None:
        self._sampler, self._excused_ns, self._has_time = sampler, excused_ns, has_time
        self._recent = warmup[-_RECENT_PAIRS:]
        self._enough = -math.log(alpha)
        self._trials = 0
        self._winnings = -math.inf  # the logarithm of what the trials so far have made
        self._batch = 1
        self.suspect: Suspect | None = None

    @property
    def is_possible(self) -> bool:
        return self._sampler.can_replay

    @property
    def evidence(self) -> float:
        """The logarithm of an e-value: the winnings, and the stake that is left."""
        return float(np.logaddexp(self._winnings, -math.log(self._trials + 1)))

    def examine(self, pairs: Floats, step_ns: float) -> None:
        """Replay what stands out in the sampler's last batch. One suspect is enough."""
        self._recent = np.vstack([self._recent, pairs])[-max(_RECENT_PAIRS, len(pairs)) :]
        self._batch = max(self._batch, len(pairs))
        for sign in (1, -1):
            if self.suspect or not self.is_possible:
                return
            rows, least = self._candidates(len(pairs), sign, step_ns)
            if inputs := self._sampler.random_inputs(rows):
                costs = pairs[rows].sum(axis=1)
                best = self._screen(inputs, costs, sign, max(least / 2, self._excused_ns))
                if best is not None:
                    self._try(inputs[best], float(costs[best]), sign, clip_ns=2 * step_ns)

    def _candidates(self, count: int, sign: int, step_ns: float) -> tuple[list[int], float]:
        """The rows that stand out among the last `count`, and the delay that it took to do so.

        A row that is both extreme and an outlier is listed twice, which gives it a second chance.
        """
        fixed, random = self._recent.T
        typical = _quantile(fixed, 0.5)
        # Against its own pair, for drift, and the typical call, for noise in the fixed one.
        scores = np.minimum(sign * (random - fixed), sign * (random - typical))
        extreme, outlying = (
            _quantile(scores, 1 - _EXTREME_SHARE),
            _quantile(scores, 1 - _OUTLIER_SHARE),
        )
        noise = max(_OUTLIER_SCALE * _quantile(np.abs(random - fixed), 0.5), step_ns)
        floor = self._excused_ns + _LEAST_DELAY_NS
        if len(scores) < _FEW_PAIRS:  # too few to tell what noise can do
            floor = max(floor, typical / 3)
        extreme, outlying = max(extreme, floor), max(outlying, noise, floor)

        scores = scores[-count:]
        extremes = np.flatnonzero(scores >= extreme)
        most = 2 + int(2 * _EXTREME_SHARE * count)  # a coarse timer makes many ties
        extremes = extremes[np.argsort(-scores[extremes])[:most]]
        rows = [*extremes.tolist(), *np.flatnonzero(scores > outlying).tolist()]
        return rows, min(extreme, outlying)

    def _screen(self, inputs: list[Any], costs: Floats, sign: int, least: float) -> int | None:
        """The index of the input that stands out most, of those that keep standing out."""
        left = np.arange(len(inputs))
        for replays, needed in _SCREENING:
            order = np.tile(left, replays)
            delays = self._delays([inputs[at] for at in order], costs[order])
            delays = sign * delays.reshape(replays, -1)
            passed = (delays > least).sum(axis=0) >= needed
            if not passed.any():
                return None
            left, delays = left[passed], delays[:, passed]
        return int(left[np.median(delays, axis=0).argmax()])

    def _try(self, suspect: Any, cost: float, sign: int, *, clip_ns: float) -> None:
        """Run a trial: bet on the input until it is shown to differ, loses, or time runs out."""
        self._trials += 1
        stake = -math.log(self._trials * (self._trials + 1))
        before, delays = self._winnings, np.empty(0)
        while True:
            count = min(max(_TRIAL_PAIRS, len(delays) // 2), math.ceil(_BATCH_NS / max(cost, 1)))
            delays = np.append(delays, self._delays([suspect] * count, np.full(count, cost)))
            gains = np.clip((sign * delays - self._excused_ns) / clip_ns, -1, 1)
            wealth = np.log1p(_BETS * gains).sum(axis=1)
            self._winnings = float(np.logaddexp(before, stake + log_mean_exp(wealth)))
            confirmed = self.evidence >= self._enough
            lost = wealth[0] < _LOST + _LEAST_GROWTH * len(delays)
            if confirmed or lost or not self._has_time():
                break
        if confirmed or wealth[0] > SUSPICIOUS or gains.mean() >= _CLEAR_GAIN:
            middle = np.median(delays)  # which alone would be a whole number of steps
            delay = float(delays.clip(middle - clip_ns, middle + clip_ns).mean())
            self.suspect = Suspect(delay, len(delays), int(np.count_nonzero(gains > 0)))

    def _delays(self, inputs: list[Any], costs: Floats) -> Floats:
        """How much longer than the fixed input each takes, timed in batches that stay short."""
        size = max(min(self._batch, int(_BATCH_NS / max(costs.max(), 1))), 1)
        batches = (inputs[start : start + size] for start in range(0, len(inputs), size))
        pairs = np.concatenate([self._sampler.replay(batch) for batch in batches])
        delays: Floats = pairs[:, 1] - pairs[:, 0]
        return delays


def _quantile(values: Floats, share: float) -> float:
    """Return a quantile without interpolating. NumPy's own can take longer than a batch."""
    rank = int(share * (len(values) - 1))
    return float(np.partition(values, rank)[rank])
