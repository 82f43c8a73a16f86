"""The three plots of a timing audit."""

import io
import math
import warnings
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from ...._text import printable
from .look import Look
from .martingales import Floats

_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7")
_BINS = 60


class _Plots(Figure):
    """Shows itself in a notebook without pyplot, whose global state a library should not touch."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing", UserWarning)  # in a class's name
            self.savefig(image, format="png")
        return image.getvalue()


def draw(pairs: Floats, looks: Sequence[Look], classes: tuple[str, str]) -> Figure:
    """Plot both distributions, and the evidence and the effect as the data came in."""
    figure = _Plots(figsize=(11, 3.1), dpi=100)
    figure.subplots_adjust(left=0.035, right=0.99, bottom=0.16, top=0.9, wspace=0.27)
    left, middle, right = figure.subplots(1, 3)
    _distributions(left, pairs, classes)
    _evidence(middle, looks)
    _effect(right, looks, classes)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        for text in axes.legend(frameon=False, fontsize="small").get_texts():
            text.set_parse_math(False)  # class names are the user's text
    return figure


def _unit(ns: float) -> tuple[float, str]:
    return (1e6, "ms") if ns >= 1e7 else (1e3, "µs") if ns >= 1e4 else (1, "ns")


def _distributions(axes: Axes, pairs: Floats, classes: tuple[str, str]) -> None:
    low, high = np.quantile(pairs, 0.001, axis=0).min(), np.quantile(pairs, 0.98, axis=0).max()
    scale, unit = _unit(high)
    margin = max((high - low) / 20, abs(high) / 1000, 1)
    edges = np.linspace(low - margin, high + margin, _BINS + 1, dtype=np.float64)
    for times, name, colour in zip(pairs.T, map(printable, classes), _COLOURS, strict=False):
        counts = np.histogram(times, edges)[0]
        axes.stairs(counts, edges / scale, fill=True, alpha=0.5, color=colour, label=f" {name}")
    axes.set(title="Distributions", xlabel=f"time of a call ({unit})", yticks=[])


def _evidence(axes: Axes, looks: Sequence[Look]) -> None:
    counts = _measurements(axes, looks)
    for test, colour in zip(looks[-1].evidence_by_test, _COLOURS, strict=False):
        logs = [look.evidence_by_test[test] / math.log(10) for look in looks]
        axes.plot(counts, logs, ".-", markersize=2, color=colour, label=test)
    threshold = -math.log10(looks[-1].settings.alpha)
    axes.axhline(threshold, color="grey", linestyle="--", label="leak")
    axes.set(title="Evidence", ylabel="log10 of the e-value", ylim=(-4, 3 * threshold + 1))


def _effect(axes: Axes, looks: Sequence[Look], classes: tuple[str, str]) -> None:
    counts, last = _measurements(axes, looks), looks[-1]
    reach = max(4 * last.effect.radius, abs(last.effect.value) / 2)
    low = min(last.effect.value - reach, -1.5 * last.tolerance_ns)
    high = max(last.effect.value + reach, 1.5 * last.tolerance_ns)
    scale, unit = _unit(high - low)
    values, radii, *_ = np.array([look.effect for look in looks]).T / scale
    colour, tolerance = _COLOURS[1], last.tolerance_ns / scale
    axes.fill_between(counts, values - radii, values + radii, color=colour, alpha=0.2)
    axes.plot(counts, values, ".-", markersize=2, color=colour, label="effect and interval")
    axes.axhline(tolerance, color="grey", linestyle="--", label="tolerance")
    axes.axhline(-tolerance, color="grey", linestyle="--")
    axes.set(title="Effect", ylim=(low / scale, high / scale))
    axes.set_ylabel(printable(f"{' − '.join(classes)} ({unit})"), parse_math=False)


def _measurements(axes: Axes, looks: Sequence[Look]) -> list[int]:
    axes.set(xscale="log", xlabel="measurements")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.minorticks_off()
    return [2 * look.pairs for look in looks]
