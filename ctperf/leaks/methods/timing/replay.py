"""Timing the slowest and the fastest random inputs again, since noise does not repeat.

One slow call proves nothing, and a rare input may never be drawn twice. So the inputs that stand
out in each lot are screened in a few more pairs, and the best goes on to a trial: fresh pairs of it
and the fixed input, in random order. Only the trial counts as evidence, so the choice of input
cannot bias it. Inputs are secret: they are handed back to the sampler, and never looked at.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from .martingales import Floats

_SCREENED_SHARE = 1 / 64  # of the inputs, at each end
_SCREENING = ((2, 1), (4, 3))  # for each round, the replays, and how many must stand out again
_RECENT_PAIRS = 512
_FEW_PAIRS = 64
_TRIAL_PAIRS = 8  # at a time
_BATCH_NS = 2e8  # far below the time after which a lot is taken for hung
_BETS = np.array([0.5, 0.9])
_LOST = math.log(0.3)  # a trial ends when the cautious bet is down to this


class Replayable(Protocol):
    """A source of pairs that can time an earlier input again."""

    @property
    def can_replay(self) -> bool: ...

    def random_inputs(self, rows: Sequence[int]) -> list[Any]:
        """The inputs of the random class in these rows of the last sample."""

    def replay(self, inputs: Sequence[Any]) -> Floats:
        """A row of (fixed, that input) nanoseconds for each, taken in random order."""


class Suspect(NamedTuple):
    """An input whose trial has not cleared it."""

    delay_ns: float  # its median time less the fixed input's
    replays: int
    repeats: int  # the replays in which it stood out again


class Replays:
    """Looks for one input that differs from the fixed one by more than `margin_ns`.

    Without one, a replay passes the margin at most half the time, so betting on it is a
    supermartingale. Trial j starts with 1 / (j (j + 1)) of the stake, which makes 1 in all.
    """

    def __init__(self, sampler: Replayable, warmup: Floats, alpha: float) -> None:
        self._sampler = sampler
        self._recent = warmup[-_RECENT_PAIRS:]
        self._enough = -math.log(alpha)
        self._trials = 0
        self._winnings = -math.inf  # the logarithm of what the trials so far have made
        self._lot = 1
        self.suspect: Suspect | None = None

    @property
    def is_possible(self) -> bool:
        return self._sampler.can_replay

    @property
    def evidence(self) -> float:
        """The logarithm of an e-value: the winnings, and the stake that is left."""
        return float(np.logaddexp(self._winnings, -math.log(self._trials + 1)))

    def examine(self, pairs: Floats, margin_ns: float, has_time: Callable[[], bool]) -> None:
        """Replay what stands out in the sampler's last lot. One suspect is enough."""
        self._recent = np.vstack([self._recent, pairs])[-max(_RECENT_PAIRS, len(pairs)) :]
        self._lot = max(self._lot, len(pairs))
        fixed, random = self._recent.T
        typical = float(np.median(fixed))
        for sign in (1, -1):
            if self.suspect or not self.is_possible:
                return
            # Against its own pair, for drift, and the typical call, for noise in the fixed one.
            scores = np.minimum(sign * (random - fixed), sign * (random - typical))
            least = max(float(np.quantile(scores, 1 - _SCREENED_SHARE)), margin_ns)
            if len(scores) < _FEW_PAIRS:  # too few to tell what noise can do
                least = max(least, typical / 3)
            rows = np.flatnonzero(scores[-len(pairs) :] >= least)
            if inputs := self._sampler.random_inputs(rows.tolist()):
                costs = pairs[rows].sum(axis=1)
                best = self._screen(inputs, costs, sign, max(least / 2, margin_ns))
                if best is not None:
                    self._try(inputs[best], float(costs[best]), sign, margin_ns, has_time)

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

    def _try(
        self, suspect: Any, cost: float, sign: int, margin_ns: float, has_time: Callable[[], bool]
    ) -> None:
        """Bet on the suspect until it is convicted or cleared, or time runs out."""
        self._trials += 1
        stake = -math.log(self._trials * (self._trials + 1))
        before, delays = self._winnings, np.empty(0)
        count = max(min(_TRIAL_PAIRS, int(_BATCH_NS / max(cost, 1))), 1)
        while True:
            delays = np.append(delays, self._delays([suspect] * count, np.full(count, cost)))
            wins = int(np.count_nonzero(sign * delays > margin_ns))
            wealth = wins * np.log1p(_BETS) + (len(delays) - wins) * np.log1p(-_BETS)
            won = stake + np.logaddexp.reduce(wealth) - math.log(len(_BETS))
            self._winnings = float(np.logaddexp(before, won))
            if self.evidence < self._enough and wealth[0] < _LOST:
                return
            if self.evidence >= self._enough or not has_time():
                self.suspect = Suspect(float(np.median(delays)), len(delays), wins)
                return

    def _delays(self, inputs: list[Any], costs: Floats) -> Floats:
        """How much longer than the fixed input each takes, timed in batches that stay short."""
        batch = np.cumsum(np.maximum(costs / _BATCH_NS, 1 / self._lot)).round(6) // 1
        ends = [*(np.flatnonzero(np.diff(batch)) + 1).tolist(), len(inputs)]
        spans = zip([0, *ends], ends, strict=False)
        pairs = np.vstack([self._sampler.replay(inputs[start:end]) for start, end in spans])
        delays: Floats = pairs[:, 1] - pairs[:, 0]
        return delays
