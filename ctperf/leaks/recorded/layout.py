"""Inferring the role of each column. If that is ambiguous, the error suggests options."""

import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..._checks import shown
from ...errors import InvalidInput
from .cells import unit_named
from .column import TIME, Column

_CLASS = {"class", "label", "group", "category", "cls", "kind", "type", "variant", "input"}
_CLASS_NAMES = {"fixed", "fix", "random", "rand", "rnd", "valid", "invalid", "zero"}
_SIDE = r"(?i)[a-d]|(key|input|test)[ _]?[a-d\d]|good|bad|before|after|old|new|left|right"
_TEST = {"test", "benchname", "benchmark", "bench", "function", "operation", "target", "experiment"}
_COUNTER = {"row", "run", "trial", "iteration", "iter", "sample", "pair", "round", "batch", "seq"}
_ORDER = {"first", "order", "swapped"}
_QUANTITY = {"size", "length", "len", "bytes", "bits", "count", "index", "id", "pid", "seed"}
_QUANTITY |= {"nonce", "hz", "mhz", "ghz", "freq", "temp", "temperature", "celsius", "memory"}
_OTHER = _QUANTITY | _COUNTER | _TEST
_NO_CLASS = {"wall", "cpu", "user", "sys", "real", "total", "sum", "mean", "diff", "delta"}


@dataclass
class Roles:
    """The role of each column. Without `label`, each of `times` is a class."""

    times: list[Column]
    label: Column | None = None
    groups: list[Column] = field(default_factory=list)  # they name the tests in the file
    factors: list[Column] = field(default_factory=list)  # further labels, which may do so
    block: Column | None = None  # it says which rows were measured together
    is_tentative: bool = False  # `label` holds only if none of `factors` influences the times


def infer(
    columns: list[Column], label: str | None, times: Sequence[str], groups: Sequence[str] | None
) -> Roles:
    """Return the layout of a table. Each option is a column's name or number, or "none"."""
    classes = _named(columns, [] if label is None else [label])
    layout = Roles(_named(columns, times), groups=_named(columns, groups or []))
    taken = [*classes, *layout.times, *layout.groups]
    if len(set(taken)) < len(taken) or len(classes) > 1:
        raise InvalidInput("only one column can hold the classes, and each column has one role")
    if label is None and not taken and _is_blocked(columns):
        return Roles(columns[2:], columns[1], block=columns[0])

    spare = [c for c in columns if c not in taken]
    for column in spare:
        column.holds_units = _holds_units(column, columns)
    free = [c for c in spare if not c.holds_units and not _is_bookkeeping(c, columns)]
    named = [c for c in columns if c.levels and _names_a_class(c)]
    rivals = []  # the labels that may be the classes
    if label is None and len(named) < 2:
        labels = [c for c in free if (not c.is_varied or c.is_called(_CLASS)) and c.is_label]
        rivals = [c for c in labels if not _ORDER & c.words]
        headed = [c for c in spare if c.is_called({"class", "cls"})]
        classes = headed or [c for c in rivals if _rank(c) == 2]
    found = layout.times or _possible_times([c for c in free if c not in classes], bool(classes))
    rest = _times_beside_classes([c for c in found if [c] != rivals or c.is_marked_as_time])
    if classes:
        found = layout.times or rest
    elif len(rest) == 1 and (found == rest or rest[0].is_marked_as_time):
        ranks = {c: _rank(c) * (groups is None) for c in rivals if c not in rest}
        classes = [c for c in ranks if ranks[c] == max(ranks.values())]
        found, layout.is_tentative = rest if classes else found, True
    rivals = [c for c in rivals if c not in found and (classes or _rank(c) >= 0)]

    # A class's number and its name, in two columns, are one reading.
    classes = [*{c.labels and c.labels.codes.tobytes(): c for c in classes}.values()]
    if len(classes) > 1:
        raise unclear([], [*dict.fromkeys(classes + rivals)])
    if len(named) > 1 and (len(found) > 1 and not layout.times if classes else len(found) == 1):
        raise unclear(named, [])  # An option has picked half of a wrong reading.
    if len(found + classes) < 2:
        lacking = f"no second class beside {found[0]}" if found else "no column of durations"
        listed = ", ".join(f"{c}{' (it counts up)' if c.is_clock else ''}" for c in columns[:20])
        advice = "name the classes with --class-column, and each call's length with --time-column"
        raise InvalidInput(f"found {lacking} among {listed}; {advice}")
    if classes and len(found) > 1 and not layout.times:
        advice = option("time-column", found)
        raise InvalidInput(f"cannot tell which column holds the time; give one or more of {advice}")
    if not classes and (rivals or not (layout.times or _are_alike(found))):
        labels = [c for c in found if c.is_label and (len(found) == 2 or not c.is_varied)]
        raise unclear(found, rivals or [c for c in labels if not c.is_marked_as_time])

    layout.times, layout.label = found, next(iter(classes), None)
    layout.factors = [c for c in free if c not in found + classes and groups is None and c.is_label]
    if not layout.is_tentative:
        labels = [c for c in layout.factors if not c.is_varied]
        layout.groups += [c for c in labels if c.is_called(_TEST)]
        layout.factors = [c for c in labels if _rank(c) >= 0 and (classes or not _ORDER & c.words)]
    return layout


def option(role: str, columns: Sequence[Column]) -> str:
    """The options that give these columns a role, ready to paste into a shell."""
    names = (c.name if re.fullmatch(r"\w[ -~\w]{0,39}", c.name) else c.number for c in columns)
    return " ".join(f"--{role} {shlex.quote(str(n))}" for n in names)


def unclear(times: list[Column], labels: list[Column]) -> InvalidInput:
    """The question whether each of `times` is a class, or which of `labels` names the classes."""
    wide = f"if each has a column, give --class-column none {option('time-column', times)}"
    offers = [wide, "leave out any column that is not the time of a class"] * bool(times)
    offers += [f"if {c} names them, give {option('class-column', [c])}" for c in labels]
    return InvalidInput(f"cannot tell the classes: {'; '.join(offers)}")


def _possible_times(free: list[Column], has_class: bool) -> list[Column]:
    """Every column that may hold times. None is ruled out merely for being far from the others."""
    # Durations in an unknown notation must stop the run, and not let another column stand in.
    found = [c for c in free if c.levels or (c.is_marked_as_time and len({*c.sample}) > 20)]
    is_timed = any(c.is_marked_as_time and c.levels > 1 for c in found)
    marked = [c for c in found if c.is_marked_as_time and not (is_timed and c.levels == 1)]
    is_pair = not has_class and sum(c.is_varied for c in found) < 2  # of a label and a time
    likely = [c for c in found if c in marked or _names_a_class(c) or not _is_setting(c, is_pair)]
    if not (marked or any(c.is_varied for c in likely)):  # The timer may be coarse.
        return [c for c in found if has_class or not c.is_flag] or found
    near = [c for c in found if c.is_near(likely[0]) and (c.levels > 1 or not c.is_called(_OTHER))]
    return [c for c in found if c in likely or (c in near and not c.is_flag)]


def _is_setting(column: Column, may_be_class: bool) -> bool:
    """Whether the numbers look chosen rather than measured: a constant, a flag, sizes or seeds."""
    if column.is_varied or not column.labels or len(column.labels.names) > 20:
        return column.is_called(_OTHER) and (column.is_flat or not column.is_varied)
    counts, is_hinted = np.bincount(column.labels.codes), may_be_class or column.is_called(_OTHER)
    are_apart = 4 * np.ptp(column.values) > column.values.min() and 10 * min(counts) > max(counts)
    return column.is_flag or (are_apart and is_hinted) or column.comes_in_runs


def _times_beside_classes(found: list[Column]) -> list[Column]:
    """Here a heading names a quantity and not a class, so "length" is no time and "time" is one."""
    found = [c for c in found if c.is_marked_as_time or not c.is_called(_OTHER)] or found
    plain = [c for c in found if c.is_called_time and not c.is_flat] or found
    rivals = [c for c in found if c.is_varied and (c.is_marked_as_time or not plain[0].is_varied)]
    return [c for c in found if c in plain or c in rivals]


def _are_alike(times: list[Column]) -> bool:
    """Whether these columns can only be the times of as many classes."""
    if any(c.is_called_time or c.is_called(_NO_CLASS) or not c.levels for c in times):
        return False
    if all(_names_a_class(c) and not c.is_flag for c in times):
        return True
    are_marked = all(c.is_marked_as_time or 0 < c.median < 1 for c in times)
    factor = 1.1 if any(c.words & _QUANTITY for c in times) else 2
    are_near = all(c.is_near(times[0], factor) for c in times)
    if all(c.is_varied for c in times):
        return are_near or are_marked or all(re.fullmatch(_SIDE, c.name) for c in times)
    fewest, *_, most = sorted(c.levels for c in times)  # Few levels beside many may be a label.
    is_pair = len(times) == 2 and any(c.levels == 1 and not c.is_label for c in times)
    return are_near and (are_marked or is_pair or most <= 3 * fewest)


def _names_a_class(column: Column) -> bool:
    return len(own := column.words - TIME - _CLASS) == 1 and own <= _CLASS_NAMES


def _rank(column: Column) -> int:
    """How likely a column of labels is to hold the classes, from -1 to 2, which is certain."""
    if column.is_called({"label"}) or {"fixed", "random"} <= {*map(str.lower, column.sample)}:
        return 2 - column.is_varied
    counts = column.is_called(_COUNTER) and (column.comes_in_runs or column.is_ordered)
    is_likely = column.is_called(_CLASS) or column.sample[0].lower() in _CLASS_NAMES
    return -1 if counts or column.is_called(_TEST) else is_likely or not column.name


def _holds_units(column: Column, columns: list[Column]) -> bool:
    """Cells such as "us" are units under such a heading or after a time. Else they name classes."""
    before = columns[max(column.number - 2, 0)]
    follows = before.levels > 0 and not before.is_flag and all(map(unit_named, column.sample))
    is_text = bool(column.sample) and not column.levels and not column.is_called(_CLASS)
    return is_text and len(columns) > 2 and (follows or bool(column.words & {"unit", "units"}))


def _is_bookkeeping(column: Column, columns: list[Column]) -> bool:
    """True for timestamps, dates, row numbers and empty columns."""
    if not column.sample or column.is_called({"timestamp", "date", "datetime"}):
        return True
    if not column.levels and re.search(r"\d\d[-/.]\d\d?[-/.]\d\d|\d:\d\d", column.sample[0][:40]):
        return column.comes_in_runs or not column.is_label
    is_index = re.fullmatch(r"(Unnamed: .*)?", column.name) and any(c.name for c in columns)
    return bool(is_index and column.is_varied) or (column.is_clock and not _names_a_class(column))


def _is_blocked(columns: list[Column]) -> bool:
    """True for tlsfuzzer's measurements.csv: block, class and time, with no header."""
    blocks, is_bare = columns[0].values, all(c.levels and not c.name for c in columns)
    is_counted = is_bare and set(np.diff(blocks)) == {0, 1} and blocks[0] <= 1 < blocks[-1]
    return len(columns) == 3 and is_counted and not (columns[1].values % 1).any()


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
