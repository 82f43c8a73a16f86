"""Deciding what each column holds, or else which options would say."""

import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..._checks import shown
from ...errors import InvalidInput
from .column import TIME, Column

_CLASS = {"class", "label", "group", "category", "cls", "kind", "type", "variant", "input"}
_CLASS_NAMES = {"fixed", "fix", "random", "rand", "rnd", "valid", "invalid", "left", "right"}
_TEST = {"test", "benchname", "benchmark", "bench", "function", "operation", "target", "experiment"}
_NO_DATA = {"index", "timestamp", "date", "datetime", "seed", "id", "pid"}
_COUNTER = {"row", "run", "trial", "iteration", "iter", "sample", "pair", "round", "batch", "seq"}
_ORDER = {"first", "order", "position", "swapped"}
_SIZE = {"size", "length", "len", "bytes", "bits", "count"}


@dataclass
class Layout:
    """With no `label`, each of `times` is a class. With one, each is analysed by itself."""

    times: list[Column]
    label: Column | None = None
    groups: list[Column] = field(default_factory=list)  # they name the tests in the file
    factors: list[Column] = field(default_factory=list)  # further labels, which may do so
    units: list[Column] = field(default_factory=list)  # they give the unit of each row
    block: Column | None = None  # it says which rows were measured together


def infer(
    columns: list[Column], label: str | None, times: Sequence[str], groups: Sequence[str] | None
) -> Layout:
    """Return the layout of a table. Options name columns, or give their numbers, or say "none"."""
    classes = _named(columns, [] if label is None else [label])
    layout = Layout(_named(columns, times), groups=_named(columns, groups or []))
    taken = [*classes, *layout.times, *layout.groups]
    if len(set(taken)) < len(taken) or len(classes) > 1:
        raise InvalidInput("only one column can hold the classes, and each column has one role")
    if label is None and not taken and _is_blocked(columns):
        return Layout(columns[2:], columns[1], block=columns[0])

    spare = [c for c in columns if c not in taken]
    layout.units = [c for c in spare if c.holds_units and not c.is_called(_CLASS)]
    free = [c for c in spare if c not in layout.units and not _is_bookkeeping(c, columns)]
    numeric = [c for c in free if c.levels and not c.is_called(_SIZE | _TEST | _CLASS)]
    seeks_class = label is None and sum(map(_names_a_class, numeric + layout.times)) < 2
    if seeks_class:
        classes = (
            [c for c in spare if c.is_called({"class"})]
            or [c for c in free if _holds_classes(c)]
            or [c for c in free if c.is_called(_CLASS) and c.is_label]
        )
    layout.times = layout.times or _times(numeric, has_class=bool(classes))
    labels = [c for c in free if c not in layout.times and (c.has_few_levels or c not in numeric)]
    labels = [c for c in labels if c.is_label and (classes or not _ORDER & c.words)]
    if seeks_class and not classes:
        classes = [c for c in labels if not c.is_called(_TEST)] or labels * (len(layout.times) == 1)
        if classes and len(layout.times) > 1:
            raise _unclear(layout.times, classes)

    # A class's number and its name, in two columns, are one reading.
    classes = [*{c.labels and c.labels.codes.tobytes(): c for c in classes}.values()]
    _require_one_reading(columns, layout.times, classes, chosen=bool({*taken} & {*layout.times}))
    layout.label = next(iter(classes), None)
    if groups is None:
        layout.groups = [c for c in labels if c not in classes and c.is_called(_TEST)]
        layout.factors = [
            c for c in labels if c not in classes + layout.groups and c.has_few_levels
        ]
    return layout


def option(role: str, columns: Sequence[Column]) -> str:
    """The options that give these columns a role, ready to paste into a shell."""
    names = (c.name if re.fullmatch(r"\w[ -~\w]{0,39}", c.name) else c.number for c in columns[:20])
    return " ".join(f"--{role} {shlex.quote(str(n))}" for n in names) + " ..." * (len(columns) > 20)


def _times(numeric: list[Column], *, has_class: bool) -> list[Column]:
    """The columns that look most like times, and any that could be so beside them."""
    varied = [c for c in numeric if not c.has_few_levels]
    marked = [c for c in numeric if c.is_marked_as_time]
    if real := [c for c in marked if c in varied]:  # Beside these, "timeout_ms" is a setting.
        is_long = any(c.is_called_time for c in real) and not has_class
        marked = [c for c in marked if c in real or (c.levels > 1 and not is_long)]
    named = found if len(found := list(filter(_names_a_class, numeric))) > 1 else []
    core = named or marked or varied or [c for c in numeric if not c.is_flag] or numeric
    is_sure = bool(named or marked) and any(c.levels > 1 and not c.is_ordered for c in core)
    if is_sure and len(core) == 1 and (has_class or core[0].is_called_time):
        return core

    def is_rival(column: Column) -> bool:
        if column in varied:
            return not is_sure or len(core) == 1 or column.is_near(core[0], 20)
        is_exact = not is_sure and 0 < np.ptp(column.values) < column.values.min() / 4
        is_like = is_exact or core[0] not in varied or column.is_near(core[0], 2)
        return is_like and (has_class or not column.is_flag)

    return [c for c in numeric if c in core or is_rival(c)]


def _require_one_reading(
    columns: list[Column], times: list[Column], classes: list[Column], *, chosen: bool
) -> None:
    named = [c for c in columns if _names_a_class(c)]
    if not times or (len(times) == 1 and not classes and len(named) < 2):
        lacking = f"no second class beside {times[0]}" if times else "no column of durations"
        listed = (f"{c}{' (it counts up)' * c.is_clock}" for c in columns[:20])
        advice = "name the columns with --class-column and --time-column"
        raise InvalidInput(f"found {lacking}; {advice}, from {', '.join(listed)}")
    if len(classes) > 1:
        raise _unclear([], classes)
    if len(named) > 1 and ((len(times) > 1 and not chosen) if classes else len(times) == 1):
        raise _unclear(named, [])
    if classes and len(times) > 1 and not chosen:
        advice = option("time-column", sorted(times, key=lambda c: c.is_ordered or c.levels == 1))
        raise InvalidInput(f"cannot tell which column holds the time; give one or more of {advice}")
    if not (classes or chosen or _are_alike(times)):
        raise _unclear(times, [c for c in times if c.has_few_levels and c.is_label])


def _are_alike(times: list[Column]) -> bool:
    """Whether these columns can only be the times of as many classes."""
    marks, levels = {c.is_marked_as_time for c in times}, sorted(c.levels for c in times)
    are_varied = not any(c.has_few_levels for c in times)
    if (is_plain := any(c.is_called_time for c in times)) or all(map(_names_a_class, times)):
        return not is_plain
    if all(c.is_near(times[0], 2) for c in times):
        is_pair = len(times) == 2 and any(c.levels == 1 and not c.is_label for c in times)
        return are_varied or marks == {True} or is_pair or levels[-1] <= 3 * levels[0]
    return are_varied and (marks == {True} or (marks == {False} and len(times) == 2))


def _names_a_class(column: Column) -> bool:
    return len(own := column.words - TIME - _CLASS) == 1 and own <= _CLASS_NAMES


def _holds_classes(column: Column) -> bool:
    return len(_CLASS_NAMES & {*map(str.lower, column.sample)}) > 1 and not _ORDER & column.words


def _is_bookkeeping(column: Column, columns: list[Column]) -> bool:
    """True for timestamps, row numbers and the like."""
    if column.is_called(_CLASS | _TEST) or _names_a_class(column) or not column.sample:
        return False
    if not column.levels:
        return bool(re.search(r"\d\d[-/.]\d\d?[-/.]\d\d|\d:\d\d", column.sample[0][:40]))
    counts = column.is_called(_COUNTER) and (column.is_ordered or column.has_few_levels)
    is_index = re.fullmatch(r"(Unnamed: .*)?", column.name) and any(c.name for c in columns)
    return bool(is_index) or counts or column.is_called(_NO_DATA) or column.is_clock


def _is_blocked(columns: list[Column]) -> bool:
    """True for tlsfuzzer's measurements.csv: block, class and time, with no header."""
    if len(columns) != 3 or any(c.name or not c.levels for c in columns):
        return False
    blocks, steps = columns[0].values, set(np.diff(columns[0].values))
    return steps == {0, 1} and blocks[0] <= 1 < blocks[-1] and not (columns[1].values % 1).any()


def _named(columns: list[Column], wanted: Iterable[str]) -> list[Column]:
    found = []
    for text in map(str.strip, wanted):
        matches = [c for c in columns if c.name and c.name.casefold() == text.casefold()]
        if len(matches) > 1:
            choices = " or ".join(str(c.number) for c in matches[:20])
            raise InvalidInput(f"several columns are called {matches[0]}; give {choices} instead")
        matches = matches or [c for c in columns if str(c.number) == text]
        if not matches and "," not in text and text.casefold() != "none":
            known = ", ".join(map(str, columns[:20]))
            raise InvalidInput(f"there is no column {shown(text)}; there are {known}")
        found += matches or _named(columns, text.split(",") * ("," in text))
    return found


def _unclear(times: list[Column], labels: list[Column]) -> InvalidInput:
    wide = f"if each has a column, give --class-column none {option('time-column', times)}"
    long = [f"if {c} names them, give {option('class-column', [c])}" for c in labels[:20]]
    return InvalidInput(f"cannot tell the classes: {'; '.join([wide] * bool(times) + long)}")
