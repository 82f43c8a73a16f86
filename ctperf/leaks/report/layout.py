"""Summaries of a whole run, shared by the terminal and the HTML report."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..result import Result, Verdict, combine, label, worst


class Grid(NamedTuple):
    """Builds by architecture and compiler, against optimisation levels."""

    levels: list[str]
    rows: dict[str, list[Result | None]]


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


def grid(results: Sequence[Result]) -> Grid | None:
    """Tabulate results by build configuration, if they are of one target built in several ways."""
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
    """Return the limits of the clean verdicts: for each method, those that all its rows share."""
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
