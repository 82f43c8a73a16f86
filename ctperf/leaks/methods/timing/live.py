"""Running the test on live measurements, until it decides, runs out of time or is interrupted."""

import math
import time
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from ...._units import duration
from ...result import Reporter, Result, Update
from ...settings import Settings
from .conclusion import conclude
from .look import Look
from .martingales import Floats
from .replay import Replayable, Replays
from .sequential import MOST_TESTS, SequentialTest

_KEPT_PAIRS = 5_000_000
_BATCH_SECONDS = 0.02
_WARMUP_SECONDS = 0.2
_WARMUP_PAIRS = 8000
_OVERRUN = 1.2  # how far past its limit a trial may go, or a projection may reach


class Sampler(Replayable, Protocol):
    """A source of pairs."""

    @property
    def notes(self) -> Sequence[str]: ...

    def sample(self, pairs: int) -> Floats:
        """Up to that many rows of (fixed, random) nanoseconds, each taken in random order."""


def run(
    sampler: Sampler,
    settings: Settings,
    *,
    target: str,
    progress: Reporter | None = None,
    clock: Callable[[], float] = time.monotonic,
) -> Result:
    """Audit what the sampler measures. Ctrl-C gives the result so far, once there is one."""
    started = clock()
    batches = _Batches(sampler, clock)
    warmup = _warm_up(batches, clock, started + min(_WARMUP_SECONDS, settings.seconds / 10))
    test = SequentialTest(warmup, settings)
    limit = max(settings.seconds, settings.most_seconds or 0)
    replays = Replays(
        sampler,
        warmup,
        alpha=settings.alpha / MOST_TESTS,
        excused_ns=test.excused_ns,
        has_time=lambda: clock() < started + _OVERRUN * limit,
    )
    kept, looks = [warmup.astype(np.float32)], list[Look]()
    interrupted = False
    try:
        while True:
            pairs = batches.take(most=max(32, looks[-1].pairs // 2 if looks else 0))
            if not looks or looks[-1].detected_at is None or looks[-1].may_be_excused:
                replays.examine(pairs, test.grain_ns)
            look = test.add(pairs, replays)
            if look.pairs <= _KEPT_PAIRS:
                kept.append(pairs.astype(np.float32))
            _remember(looks, look)
            elapsed = clock() - started
            if progress:
                budget = settings.seconds if elapsed < settings.seconds else limit
                progress(Update(_status(look, settings), min(elapsed / budget, 1)))
            if elapsed >= limit or look.is_settled(waited=settings.has_waited(elapsed, look.pairs)):
                break
            if elapsed >= settings.seconds and not _is_worth_more(look, limit / elapsed):
                break
    except KeyboardInterrupt:
        if not looks:
            raise
        interrupted = True

    notes = list(sampler.notes)
    if looks[-1].pairs > _KEPT_PAIRS:
        notes.append(f"Saved times, histograms and dudect's t end after {_KEPT_PAIRS:,} pairs.")
    return conclude(
        test,
        looks,
        np.vstack(kept),
        target=target,
        notes=notes,
        seconds=clock() - started,
        interrupted=interrupted,
    )


def _is_worth_more(look: Look, growth: float) -> bool:
    """Whether to go on past the budget, when the sample could grow by this factor."""
    settings = look.settings
    if look.verdict() == "leak":
        if not look.may_be_excused:
            return False
    elif look.hints_at_leak:
        return True
    if not settings.must_decide:
        return False
    reach = look.pairs * growth
    if look.bounded:
        return look.pairs < settings.ample_pairs <= reach
    return look.pairs_needed is not None and look.pairs_needed <= _OVERRUN * reach


class _Batches:
    """Takes batches of about 20 ms each, whether a call takes nanoseconds or seconds."""

    def __init__(self, sampler: Sampler, clock: Callable[[], float]) -> None:
        self._sampler, self._clock = sampler, clock
        self._size = 1

    def take(self, most: int) -> Floats:
        started = self._clock()
        pairs = self._sampler.sample(min(self._size, most))
        took = max(self._clock() - started, 1e-9)
        room = _BATCH_SECONDS / took
        if pairs.sum() / 1e9 < _BATCH_SECONDS / 20 and took < 5 * _BATCH_SECONDS:
            room = max(room, 2)  # on a busy machine the time went on waiting, whatever the size
        self._size = math.ceil(len(pairs) * min(room, 4))
        return pairs


def _warm_up(batches: _Batches, clock: Callable[[], float], deadline: float) -> Floats:
    batches.take(most=1)  # the first calls pay for lazy binding and cold caches
    taken = [batches.take(most=_WARMUP_PAIRS // 4)]
    while clock() < deadline and sum(map(len, taken)) < _WARMUP_PAIRS:
        taken.append(batches.take(most=_WARMUP_PAIRS // 4))
    return np.vstack(taken)


def _remember(looks: list[Look], look: Look) -> None:
    """Keep the latest look, and earlier ones 5% apart, so that a run of hours stays small."""
    if len(looks) > 1 and looks[-1].pairs < 1.05 * looks[-2].pairs:
        looks[-1] = look
    else:
        looks.append(look)


def _status(look: Look, settings: Settings) -> str:
    effect = f"{duration(look.effect.value, 2)} ± {duration(look.effect.radius, 2)}"
    share = max(look.evidence, 0) / -math.log(settings.alpha)
    evidence = "the classes differ" if look.detected_at else f"evidence {share:.0%}"
    return f"{2 * look.pairs:,} measurements, {effect}, {evidence}"
