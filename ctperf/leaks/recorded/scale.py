"""Bringing a file's times to nanoseconds."""

import re
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ... import _checks as checks
from ...errors import InvalidInput
from . import numbers, units
from .column import Column, Table
from .reader import load_times
from .units import CYCLES

_NANOSECONDS = {"ps": 1e-3, "ns": 1.0, "us": 1e3, "ms": 1e6, "s": 1e9}
_HERTZ = {"hz": 1.0, "khz": 1e3, "mhz": 1e6, "ghz": 1e9}
_SHORTEST_NS, _LONGEST_NS = 0.1, 3.6e12  # of a typical call


def parse_unit(text: str) -> str:
    if unit := units.named(text):
        return unit
    raise checks.unknown("unit", text, [*_NANOSECONDS, CYCLES])


def parse_clock(clock: str | float) -> float:
    """Return the hertz in "168MHz", "3.1 GHz" or a plain number."""
    text = clock if isinstance(clock, str) else str(checks.positive("clock", clock))
    match = re.fullmatch(r"(\d+\.?\d*(?:e\+?\d\d?)?)\s*([kmg]?hz)?", text.strip().lower())
    hertz = float(match[1]) * _HERTZ[match[2] or "hz"] if match else 0
    if not 1e3 <= hertz <= 1e12:
        raise InvalidInput(f"clock must be a frequency such as 168MHz or 3.1GHz, not {text!r}")
    return hertz


@dataclass
class Times:
    """Columns whose times are compared with each other, in nanoseconds."""

    columns: list[Column]
    names: list[str] = field(default_factory=list)  # the headings, less their units
    values: list[NDArray[np.float64]] = field(default_factory=list)
    units: set[str] = field(default_factory=set)  # those that the file's numbers were read in
    unit_columns: list[Column] = field(default_factory=list)
    assumed: str | None = None  # the unit that was taken where nothing named one


@dataclass(frozen=True)
class Scale:
    """A time has the unit in its cell, or else in a column of units, `unit`, or its heading."""

    table: Table
    unit_columns: list[Column]
    decimal: str
    unit: str | None
    hertz: float | None

    def load(self, columns: list[Column]) -> Times:
        times = Times(columns)
        typical = [self._typical(column) for column in columns]
        # Read as nanoseconds, any leak in a file of seconds would fall within the tolerance.
        default = CYCLES if self.hertz else "s" if 0 < np.median(typical) < 1 else "ns"
        headed = self._heading_units(columns, typical, default)
        stated = set(headed) - {None}
        if len(stated) > 1 and None in headed and not self.unit:
            raise InvalidInput("the columns name different units, and some name none; use --unit")

        def factor(common: str | None, unit: str | None) -> float:
            if not (unit := unit or common):
                unit = times.assumed = default
            else:
                named.add(unit)
            times.units.add(unit)
            return _NANOSECONDS.get(unit, 1e9 / (self.hertz or 1e9))

        named: set[str] = set()
        for column, own in zip(columns, headed, strict=True):
            name = units.split(column.name)[0] if own else column.name
            times.names.append(name or str(column))
            scale = partial(factor, self.unit or own or next(iter(stated), None))
            if beside := self._unit_column(column, is_headed=bool(own)):
                values = load_times(self.table, column, self.decimal, partial(self._bare, beside))
                values *= self._by_row(beside, ~np.isnan(values), scale)
                times.unit_columns.append(beside)
            else:
                values = load_times(self.table, column, self.decimal, scale)
            times.values.append(values)
        if times.assumed and named:
            raise InvalidInput("some times have a unit and some have none; give theirs with --unit")
        if CYCLES in times.units and len(times.units) > 1 and not self.hertz:
            raise InvalidInput("only some times are in cycles; give their --clock")
        return times

    def _typical(self, column: Column) -> float:
        """The median of the first numbers that have no unit of their own, or 0."""
        bare = (digits for digits, unit in map(numbers.split, column.sample) if not unit)
        return float(np.median([numbers.value(each, self.decimal) or 0 for each in bare] or 0))

    def _heading_units(
        self, columns: list[Column], typical: list[float], default: str
    ) -> list[str | None]:
        """The unit of each heading. "zero byte in PS" and "high S" are names, and have none."""
        found = [units.split(column.name)[1] for column in columns]
        is_partial = None in found
        for i, (column, unit) in enumerate(zip(columns, found, strict=True)):
            if unit is None or unit == CYCLES:
                continue
            ns = typical[i] * _NANOSECONDS[unit]
            is_absurd = ns > 0 and not _SHORTEST_NS <= ns <= _LONGEST_NS
            is_explicit = column.is_called_time or column.name.endswith((")", "]"))
            is_acronym = bool(re.search(r"[a-z].*\b[A-Z]+$", column.name[-80:]))
            signs = is_partial + is_acronym + is_absurd + (is_acronym and unit == "s")
            if signs > 1 and not is_explicit:
                found[i] = None
            elif (is_absurd or (signs and not is_explicit)) and not self.unit and unit != default:
                raise InvalidInput(
                    f"cannot tell whether {column} means that the times are in {unit}; "
                    f"give --unit {unit} if so, and otherwise their unit, such as --unit {default}"
                )
        return found

    def _unit_column(self, column: Column, *, is_headed: bool) -> Column | None:
        """The column of units right after this one, or else the only one."""
        found = self.unit_columns
        if is_headed or self.unit:  # Then a column called "unit" may mean something else.
            found = [c for c in found if any(map(units.named, c.sample))]
        after = [c for c in found if c.number == column.number + 1]
        if after or is_headed or not found:
            return next(iter(after), None)
        if len(found) > 1 and not self.unit:
            raise InvalidInput(f"cannot tell which column has the unit of {column}; give --unit")
        return found[0] if len(found) == 1 else None

    @staticmethod
    def _bare(beside: Column, unit: str | None) -> float:
        if unit:
            raise InvalidInput(f"the times have units both in their cells and in {beside}")
        return 1.0

    def _by_row(
        self, column: Column, has_time: NDArray[np.bool_], scale: "partial[float]"
    ) -> NDArray[np.float64]:
        if column.labels is None:
            raise InvalidInput(f"{column} holds more than units")
        names, codes = column.labels
        factors = np.ones(len(names))
        for code in np.unique(codes[has_time]):
            if not (unit := units.named(names[code])) and names[code]:
                place = self.table.place(int(np.argmax(codes == code)))
                raise InvalidInput(f"{place}: {checks.shown(names[code])} is not a unit of time")
            factors[code] = scale(unit)
        return factors[codes]
