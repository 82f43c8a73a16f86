"""What the terminal and the HTML report both show."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..._units import duration, rough
from ..result import Finding, Result, Verdict, combine, worst


class Grid(NamedTuple):
    """Builds by architecture and compiler, against optimisation levels."""

    levels: list[str]
    rows: dict[str, list[Result | None]]


def label(result: Result) -> str:
    if result.error and result.verdict != "leak":
        return "error"
    if result.control:
        return "caught" if result.verdict == "leak" else "missed"
    return "differs" if result.is_excused else result.verdict


def title(result: Result) -> str:
    return f"{result.target} [{result.build}]" if result.build else result.target


def overall(results: Sequence[Result]) -> tuple[Verdict, str]:
    """The verdict of a whole run, and a count of its rows."""
    counts = Counter(map(label, results))
    names = {
        "caught": "caught as a control",
        "missed": "missed as a control",
        "differs": "differing by less than the tolerance",
    }
    tally = ", ".join(f"{count} {names.get(name, name)}" for name, count in counts.items())
    return worst(result.outcome for result in results), tally


def figures(result: Result) -> dict[str, str]:
    """The figures behind a timing verdict."""
    if not (timing := result.timing):
        return {}
    low, high = timing.interval_ns
    shown = {
        "effect": f"{duration(timing.effect_ns)} ({duration(low)} to {duration(high)})",
        "clip": duration(timing.last.effect.clip),
        "call": duration(timing.call_ns),
        "measurements": f"{timing.measurements:,}",
        "alpha": f"{timing.alpha:.2g}",
        "evidence": f"10^{rough(timing.last.evidence / math.log(10))}",
    }
    return shown if timing.dudect_t is None else shown | {"dudect t": rough(timing.dudect_t)}


def work(result: Result) -> str:
    """The evidence that the call did something."""
    if result.instructions is None:
        return ""
    parts = [] if result.returned is None else [f"returned {result.returned}"]
    parts.append(f"ran {result.instructions:,} instruction{'s' * (result.instructions != 1)}")
    if (read := result.secret_bytes_read) is not None:
        parts.append(f"read {read:,} secret byte{'s' * (read != 1)}")
    return f"one call {', '.join(parts)}"


def standing(finding: Finding) -> str:
    if finding.suppressed:
        return f"suppressed: {finding.suppressed}"
    return "two secrets differ there" if finding.confirmed else "no two secrets were seen to differ"


def grid(results: Sequence[Result]) -> Grid | None:
    """None unless the results are of one target, built in several ways."""
    cells: dict[tuple[str, str], list[Result]] = {}
    for result in results:
        if result.opt:
            cells.setdefault((f"{result.arch} {result.cc}", result.opt), []).append(result)
    if len(cells) < 2 or len({result.target for result in results}) > 1:
        return None
    levels = list(dict.fromkeys(level for _, level in cells))
    rows = {
        row: [combine(cells[row, level]) if (row, level) in cells else None for level in levels]
        for row, _ in cells
    }
    return Grid(levels, rows)


def blind_spots(results: Sequence[Result]) -> list[str]:
    """What the clean verdicts cannot see. Of several rows, a method's common limits only."""
    by_method: dict[str, list[Result]] = {}
    for result in results:
        if result.verdict == "clean":
            by_method.setdefault(result.method, []).append(result)
    common = (
        spot
        for rows in by_method.values()
        for spot in rows[0].blind_spots
        if all(spot in row.blind_spots for row in rows)
    )
    return list(dict.fromkeys(common))
