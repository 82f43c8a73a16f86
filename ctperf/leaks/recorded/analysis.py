"""From a file of timings to verdicts."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ... import _checks as checks
from ...errors import InvalidInput
from ..methods.timing import analyze_pairs
from ..methods.timing.settings import DEFAULT_ALPHA, Settings
from ..result import Result
from . import pairing, units
from .numbers import quoted
from .reader import Labels, Table, read

_SEED = 0  # of the matching, so that a file always gives the same result
_SIDES = ("left", "right")
_DRIFT_MARGIN = 3  # an effect counts against drift only if it is this many times larger


@dataclass(frozen=True)
class _Comparison:
    target: str | None
    classes: tuple[str, str]
    pair: Callable[[np.random.Generator], pairing.Pairs]


def analyze(
    path: checks.PathLike,
    *,
    unit: str | None = None,
    clock: str | float | None = None,
    baseline: str | None = None,
    class_column: str | None = None,
    time_column: str | None = None,
    decimal: str | None = None,
    paired: bool | None = None,
    alpha: float = DEFAULT_ALPHA,
    tolerance_ns: float | None = None,
) -> list[Result]:
    """Judge a CSV or .npy file of timings: one result for each class beside the baseline.

    The file has a class and a time in each row, or a column for each class. The results share
    `alpha`, and each effect is the baseline's time less the other's. `unit` overrides the header,
    and `clock` turns cycles into time. `paired` says whether the rows of columns are pairs.

    Raises:
        InvalidInput: an option or the file is malformed. The message names the line.
    """
    path = checks.path("path", path)
    texts = {"class_column": class_column, "time_column": time_column, "decimal": decimal}
    for option, value in {"unit": unit, "baseline": baseline, **texts}.items():
        if value is not None:
            checks.text(option, value)
    if paired is not None and not isinstance(paired, bool):
        raise checks.wrong_type("paired", "bool", paired)
    unit = None if unit is None else units.parse_unit(unit)
    hertz = None if clock is None else units.parse_clock(clock)
    if decimal not in (None, ".", ","):
        raise InvalidInput(f"decimal must be '.' or ',', not {decimal!r}")
    settings = Settings(alpha=alpha, tolerance_ns=tolerance_ns)
    try:
        table = read(Path(path), class_column, time_column, decimal)
        _convert_to_ns(table, unit, hertz)
        compare = _by_label if table.labels else _by_column
        comparisons = list(compare(table, baseline, paired))
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from error

    results = []
    for comparison in comparisons:
        target = [path, comparison.target]
        if sum(other.target == comparison.target for other in comparisons) > 1:
            target.append(" against ".join(comparison.classes))
        pairs = comparison.pair(np.random.default_rng(_SEED))
        name, notes = ": ".join(filter(None, target)), (*pairs.notes, *table.notes)
        if len(pairs.a) < 2:
            result = _too_few(name, notes, len(pairs.a))
        else:
            result = analyze_pairs(
                pairs.a,
                pairs.b,
                target=name,
                classes=comparison.classes,
                alpha=settings.alpha / len(comparisons),
                tolerance_ns=settings.tolerance_ns,
                notes=notes,
            )
        extra = {**result.extra, "classes": comparison.classes, "design": pairs.design}
        results.append(_allow_for_drift(replace(result, extra=extra), pairs.drift))
    return results


def _too_few(target: str, notes: tuple[str, ...], pairs: int) -> Result:
    """One rare class must not cost the verdicts on the others."""
    return Result(
        target=target,
        method="timing",
        verdict="inconclusive",
        summary="fewer than two pairs of times could be formed",
        notes=notes,
        extra={"effect_ns": None, "interval_ns": None, "measurements": 2 * pairs},
    )


def _allow_for_drift(result: Result, drift: float) -> Result:
    """Withhold a verdict that the machine's own wandering could have made."""
    if not drift or result.effect_ns is None or abs(result.effect_ns) > _DRIFT_MARGIN * drift:
        return result
    summary = (
        f"the classes differ by {result.effect_ns:.3g} ns, but one of them drifts by "
        f"{drift:.3g} ns on its own; record them interleaved, in random order"
    )
    return replace(result, verdict="inconclusive", summary=summary)


def _convert_to_ns(table: Table, unit: str | None, hertz: float | None) -> None:
    table.names, found = map(list, zip(*map(units.split_unit, table.names), strict=True))
    stated = set(found) - {None}
    if unit and stated - {unit}:
        table.notes.append(f"The times were read as {unit}, although the header says otherwise.")
    elif len(stated) > 1 and None in found:
        raise InvalidInput("the columns name different units, and some name none; use --unit")
    shared = unit or next(iter(stated), None) or _likely_unit(table, hertz)
    each = [unit or own or shared for own in found]

    if units.CYCLES not in each and hertz:
        raise InvalidInput(f"the times are in {shared}, so a clock has no use; drop --clock")
    if units.CYCLES in each and not hertz:
        if set(each) != {units.CYCLES}:
            raise InvalidInput("only some columns are in cycles; give their --clock")
        table.notes.append("Each ns here stands for one cycle. For real times, give --clock.")
    table.times *= [units.NANOSECONDS.get(own, 1e9 / (hertz or 1e9)) for own in each]
    if np.nanmax(table.times, initial=0) > 1e15:
        raise InvalidInput("some times are longer than ten days; check the column and --unit")


def _likely_unit(table: Table, hertz: float | None) -> str:
    if hertz:
        return units.CYCLES
    if table.source == "dudect-bencher":
        return "ns"
    # Read as nanoseconds, any leak in a file of seconds would fall within the tolerance.
    start = table.times[:10_000]
    if (start < 1).sum() > (start >= 1).sum() and (start % 1 > 0).any():
        unit, name = "s", "seconds"
    else:
        unit, name = "ns", "nanoseconds"
    table.notes.append(f"The file names no unit, so {name} were assumed. To change it, use --unit.")
    return unit


def _by_column(table: Table, baseline: str | None, paired: bool | None) -> Iterator[_Comparison]:
    if paired is None and table.source:
        paired = True
    first = _baseline(table.names, baseline, default=0)
    for other, name in enumerate(table.names):
        if other != first:
            a, b = table.times[:, first], table.times[:, other]
            pair = partial(pairing.from_columns, a, b, paired)
            yield _Comparison(None, (table.names[first], name), pair)


def _by_label(table: Table, baseline: str | None, paired: bool | None) -> Iterator[_Comparison]:
    assert table.labels
    if paired is not None:
        raise InvalidInput("--paired and --unpaired are for files with a column for each class")
    labels, codes, times = table.labels, table.labels.codes, table.times[:, 0]
    if table.blocks is None:
        _reject_strays(labels)
    targets = table.targets.codes if table.targets else np.zeros(1, np.int16)
    for number, target in enumerate(table.targets.names if table.targets else [None]):
        rows = np.broadcast_to(targets == number, codes.shape)
        counts = np.bincount(codes[rows])
        present = sorted(np.flatnonzero(counts).tolist(), key=lambda c: _order(labels.names[c]))
        names = [labels.names[code] for code in present]

        if table.source == "dudect-bencher" and len(names) == 1:
            # It writes class 0 in every row, and its left and right samples by turns.
            side = _baseline(list(_SIDES), baseline, default=0)
            a, b = times[rows][side::2], times[rows][1 - side :: 2]
            pair = partial(pairing.from_samples, a, b, mixed=True)
            yield _Comparison(target, (_SIDES[side], _SIDES[1 - side]), pair)
            continue
        if len(names) == 1:
            owner = f" of {quoted(target)}" if target else ""
            raise InvalidInput(f"every row{owner} has the class {quoted(names[0])}; two are needed")

        # In blocks, one class is the partner of all the others, and so the commonest.
        default = 0 if table.blocks is None else int(counts[present].argmax())
        first = present[_baseline(names, baseline, default)]
        for other in present:
            if other != first:
                pair = partial(_pair_rows, table, codes, rows, (first, other))
                yield _Comparison(target, (labels.names[first], labels.names[other]), pair)


def _pair_rows(
    table: Table,
    codes: NDArray[np.int16],
    within: NDArray[np.bool_],
    classes: tuple[int, int],
    rng: np.random.Generator,
) -> pairing.Pairs:
    chosen = within & np.isin(codes, classes)
    rows = slice(None) if chosen.all() else chosen  # a slice copies nothing
    times, is_a = table.times[rows, 0], codes[rows] == classes[0]
    if table.blocks is not None:
        return pairing.from_blocks(times, is_a, table.blocks[rows], rng)
    return pairing.from_sequence(times, is_a, rng)


def _reject_strays(labels: Labels) -> None:
    """A class of a row or two among many is a typing slip, or a total under the table."""
    counts = np.bincount(labels.codes)
    if len(counts) > 2 and counts.min() <= 2 and counts.max() >= 20:
        stray = int(counts.argmin())
        raise InvalidInput(
            f"{labels.first_seen[stray]}: the class {quoted(labels.names[stray])} has hardly any "
            "rows; correct or remove it"
        )


def _baseline(names: list[str], wanted: str | None, default: int) -> int:
    folded = [name.casefold() for name in names]
    if wanted is None:
        return folded.index("fixed") if "fixed" in folded else default
    if wanted.casefold() not in folded:
        known = ", ".join(map(quoted, names[:20]))
        raise InvalidInput(f"there is no class {quoted(wanted)}; there are {known}")
    return folded.index(wanted.casefold())


def _order(name: str) -> str:
    """Sort "probe 9" before "probe 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())
