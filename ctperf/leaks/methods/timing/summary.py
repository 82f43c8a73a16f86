"""The figures of a timing audit, and its verdict in words."""

import io
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .... import output
from ...._units import duration, rough
from ...result import Result, Verdict
from . import dudect
from .martingales import Floats
from .sequential import LEAST_PAIRS, Look, SequentialTest
from .settings import Settings

KEPT_PAIRS = 5_000_000
_RAW_HEADER = "# ctperf timings, format 1\nfixed_ns,random_ns"


@dataclass(frozen=True, kw_only=True)
class Timing:
    """What was measured. An effect is the first class (fixed) less the second (random)."""

    classes: tuple[str, str]
    alpha: float
    call_ns: float  # the median call, with the timer's own cost
    rare_delay_ns: float
    rare_delay_rate: float  # a bound on how much oftener one class is late by `rare_delay_ns`
    dudect_t: float | None
    looks: tuple[Look, ...] = field(repr=False)
    pairs: Floats = field(repr=False, compare=False)  # in run order, from the warm-up on

    @property
    def last(self) -> Look:
        return self.looks[-1]

    @property
    def effect_ns(self) -> float:
        return self.last.effect.value

    @property
    def interval_ns(self) -> tuple[float, float]:
        return self.last.effect.interval

    @property
    def measurements(self) -> int:
        return 2 * self.last.pairs

    def to_json(self) -> dict[str, Any]:
        look = self.last
        evidence = {"joint": look.evidence, **look.evidence_by_test}
        return {
            "effect_ns": self.effect_ns,
            "interval_ns": self.interval_ns,
            "measurements": self.measurements,
            "classes": self.classes,
            "alpha": self.alpha,
            "call_ns": self.call_ns,
            "clip_ns": look.effect.clip,
            "bound_ns": look.effect.bound,
            "tolerance_ns": look.tolerance_ns,
            "differs_in": look.strongest_test if look.detected_at else None,
            "detected_after": look.detected_at and 2 * look.detected_at,
            "spread_interval_ns": look.spread and look.spread.interval,
            "rare_delay_ns": self.rare_delay_ns,
            "rare_delay_rate": self.rare_delay_rate,
            "log10_evidence": {test: log / math.log(10) for test, log in evidence.items()},
            "dudect_t": self.dudect_t,
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the pairs as CSV, or as an array if the name ends in .npy."""
        file = io.BytesIO()
        if os.fspath(path).lower().endswith(".npy"):
            np.save(file, self.pairs)
        else:
            np.savetxt(file, self.pairs, "%.2f", ",", header=_RAW_HEADER, comments="")
        output.write(path, file.getvalue())


def conclude(
    test: SequentialTest,
    looks: Sequence[Look],
    pairs: Floats,
    settings: Settings,
    *,
    target: str,
    classes: tuple[str, str] = ("fixed", "random"),
    notes: Sequence[str] = (),
    seconds: float | None = None,
    interrupted: bool = False,
) -> Result:
    """Make the result of a test that has ended."""
    look = looks[-1]
    delay_ns, rate = test.rare_delays()
    timing = Timing(
        classes=classes,
        alpha=settings.alpha,
        call_ns=test.call_ns,
        rare_delay_ns=delay_ns,
        rare_delay_rate=rate,
        dudect_t=dudect.max_t(pairs[-look.pairs :]),
        looks=tuple(looks),
        pairs=pairs,
    )
    verdict, needed = look.verdict(), 2 * look.pairs_needed(settings.alpha)
    if interrupted and verdict == "clean":
        verdict = "inconclusive"
    return Result(
        target=target,
        method="timing",
        verdict=verdict,
        summary=_grounds(timing, verdict, seconds, interrupted),
        blind_spots=_blind_spots(timing),
        notes=(*_remarks(timing, verdict), *notes),
        interrupted=interrupted,
        seconds=seconds,
        extra={"measurements_needed": needed} if verdict == "inconclusive" else {},
        timing=timing,
    )


def _grounds(timing: Timing, verdict: Verdict, seconds: float | None, interrupted: bool) -> str:
    look = timing.last
    if verdict == "leak":
        return _difference(timing)
    bound = f"the classes are within {duration(look.effect.bound)}"
    tolerance = f"tolerance {duration(look.tolerance_ns)}"
    if verdict == "clean":
        detected = ", though they do differ" if look.detected_at else ""
        return f"{bound} ({tolerance}){detected}"
    if interrupted:
        return f"interrupted; so far {bound} ({tolerance})"
    more = look.pairs_needed(timing.alpha) - look.pairs
    wait = f" ({duration(1e9 * seconds * more / look.pairs, 2)})" if seconds else ""
    if look.pairs < LEAST_PAIRS:
        return f"too few measurements; deciding needs about {rough(2 * more)} more{wait}"
    return f"{bound} ({tolerance}); deciding needs about {rough(2 * more)} more measurements{wait}"


def _difference(timing: Timing) -> str:
    look = timing.last
    first, second = timing.classes
    low, high = timing.interval_ns
    if look.effect.value < 0:
        low, high = -high, -low
    pace = "slower" if look.effect.value > 0 else "faster"
    size = f"{duration(abs(look.effect.value))} {pace} ({duration(low)} to {duration(high)})"
    if look.strongest_test == "mean" or look.spread is None:
        return f"the {first} class is {size}"
    if look.strongest_test == "spread":
        wider = first if look.spread.value > 0 else second
        spread = duration(abs(look.spread.value))
        return f"the {wider} class spreads {spread} wider; on average {first} is {size}"
    return f"rare delays favour one class; on average {first} is {size}"


def _remarks(timing: Timing, verdict: Verdict) -> list[str]:
    look = timing.last
    if verdict == "leak":
        if look.forgiving and abs(look.effect.value) < look.tolerance_ns < look.effect.bound:
            return ["The effect may lie under the tolerance: a longer run could show that."]
        return []
    if look.detected_at:
        return [f"A difference under the tolerance was detected: {_difference(timing)}."]
    if look.suspicious:
        return ["The evidence of a difference was raised, though short of alpha. Run for longer."]
    return []


def _blind_spots(timing: Timing) -> tuple[str, ...]:
    rate = timing.rare_delay_rate
    rarity = f"in fewer than 1 call in {rough(1 / rate)}" if rate < 0.5 else "in any call"
    return (
        f"Differences were clipped at {duration(timing.last.effect.clip)}. A delay of over "
        f"{duration(timing.rare_delay_ns)} {rarity} could have escaped.",
        "Timing compares two classes of input on one machine: other inputs or CPUs may leak.",
        "Timing misses most lookups in small tables and divisions of small values.",
    )
