"""The measurements and statistics that a timing result carries."""

import io
import math
import os
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .... import output
from ...._units import duration, rough
from .look import Look
from .martingales import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PLOTTED_PAIRS = 20_000
_RAW_HEADER = "# ctperf timings, format 1\nfixed_ns,random_ns"


@dataclass(frozen=True, kw_only=True)
class Timing:
    """The outcome of a timing test. An effect is the first class's time minus the second's."""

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

    @property
    def bound_ns(self) -> float:
        return self.last.effect.bound

    @property
    def differs(self) -> bool:
        return self.last.detected_at is not None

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

    def downsampled(self) -> Self:
        """Return a copy that keeps only as many raw pairs as a plot needs."""
        return replace(self, pairs=self.pairs[:: 1 + len(self.pairs) // _PLOTTED_PAIRS].copy())

    def plot(self) -> "Figure":
        from .plots import draw  # Matplotlib is slow to import.

        return draw(self.downsampled().pairs, self.looks, self.classes)

    def figures(self) -> dict[str, str]:
        """Return the numbers behind the verdict, formatted for a report."""
        low, high = self.interval_ns
        shown = {
            "effect": f"{duration(self.effect_ns)} ({duration(low)} to {duration(high)})",
            "clip": duration(self.last.effect.clip),
            "call": duration(self.call_ns),
            "measurements": f"{self.measurements:,}",
            "alpha": f"{self.alpha:.2g}",
            "evidence": f"10^{rough(self.last.evidence / math.log(10))}",
        }
        return shown if self.dudect_t is None else shown | {"dudect t": rough(self.dudect_t)}

    def describe_effect(self) -> str:
        """Say how the classes differ on average, and in what else if that is what stood out."""
        look = self.last
        first, second = self.classes
        low, high = self.interval_ns
        if look.effect.value < 0:
            low, high = -high, -low
        pace = "slower" if look.effect.value > 0 else "faster"
        size = f"{duration(abs(look.effect.value))} {pace} ({duration(low)} to {duration(high)})"
        if look.strongest_test == "spread" and look.spread:
            wider = first if look.spread.value > 0 else second
            spread = duration(abs(look.spread.value))
            return f"the {wider} class spreads {spread} wider; on average {first} is {size}"
        if look.strongest_test == "rare delays" and look.detected_at:
            return f"rare delays favour one class; on average {first} is {size}"
        if look.detected_at and low < 0:  # seen at a tighter clip than the interval's
            on_average = f"on average the {first} class is {size}"
            return f"the classes differ by too little to size; {on_average}"
        return f"the {first} class is {size}"
