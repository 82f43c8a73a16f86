"""The figures and the result of a timing audit."""

import io
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .... import output
from ...result import Result
from . import dudect, wording
from .look import Look
from .martingales import Floats
from .sequential import SequentialTest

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
            "replayed_delay_ns": look.suspect and look.suspect.delay_ns,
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
        alpha=look.settings.alpha,
        call_ns=test.call_ns,
        rare_delay_ns=delay_ns,
        rare_delay_rate=rate,
        dudect_t=dudect.max_t(pairs[-look.pairs :]),
        looks=tuple(looks),
        pairs=pairs,
    )
    verdict = look.verdict()
    if interrupted and verdict == "clean":
        verdict = "inconclusive"
    needed = wording.pairs_needed(look) if verdict == "inconclusive" else None
    return Result(
        target=target,
        method="timing",
        verdict=verdict,
        summary=wording.headline(timing, verdict, seconds, interrupted),
        blind_spots=wording.blind_spots(timing),
        notes=(*wording.notes(timing, verdict), *notes),
        interrupted=interrupted,
        seconds=seconds,
        extra={"measurements_needed": 2 * needed} if needed else {},
        timing=timing,
    )
