"""Loading a text or NumPy file, and converting its times to nanoseconds."""

import io
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..._checks import positive, shown
from ...errors import InvalidInput
from .cells import CYCLES, MISSING, split_heading, split_number, value
from .column import Column, Columns
from .sheet import MOST_COLUMNS, read_sheet

NANOSECONDS = {"ps": 1e-3, "ns": 1.0, "us": 1e3, "ms": 1e6, "s": 1e9}


def parse_clock(clock: str | float) -> float:
    """Return the hertz in "168MHz", "3.1 GHz" or a plain number."""
    text = clock if isinstance(clock, str) else str(positive("clock", clock))
    match = re.fullmatch(r"(\d+\.?\d*(?:e\+?\d\d?)?)\s*(?:([kmg]?)hz)?", text.strip().lower())
    hertz = float(match[1]) * 1e3 ** " kmg".index(match[2] or " ") if match else 0
    if not 1e3 <= hertz <= 1e12:
        raise InvalidInput(f"clock must be a frequency such as 168MHz or 3.1GHz, not {text!r}")
    return hertz


def read(path: Path, comments: bool | None = None) -> Columns:
    try:
        with path.open("rb") as file:
            is_array = file.peek(6).startswith(np.lib.format.MAGIC_PREFIX)
            return _read_array(file) if is_array else read_sheet(file, comments)
    except OSError as error:
        raise InvalidInput(f"cannot read it: {error.strerror}") from error


def _read_array(file: io.BufferedReader) -> Columns:
    try:
        array = np.load(file if file.seekable() else io.BytesIO(file.read()), allow_pickle=False)
    except Exception as error:  # NumPy reads a header as Python source, and passes on any failure.
        raise InvalidInput(f"this NumPy file cannot be read: {error}") from error
    names = array.dtype.names or ()
    width = len(names) if array.ndim == 1 else min(array.shape) * (array.ndim == 2 and not names)
    if not array.size or not 2 <= width <= MOST_COLUMNS:
        raise InvalidInput(f"an array needs 2 to {MOST_COLUMNS:,} columns, not shape {array.shape}")
    parts = [array[n] for n in names] or list(array.T if len(array) >= array.shape[1] else array)
    if any(part.ndim != 1 or part.dtype.kind not in "biufSU" for part in parts):
        raise InvalidInput(f"the array must hold real numbers and names, not {array.dtype}")
    return Columns([Column(i + 1, names[i] if names else "", parts[i]) for i in range(width)])


def decimal_mark(table: Columns, columns: list[Column]) -> tuple[str, list[str]]:
    """Infer the decimal mark from the times. Return it, with a note if there is some doubt."""
    chunks = (chunk for c in columns if isinstance(c.parts, list) for chunk in c.chunks())
    cells = (cell for chunk in chunks if re.search("[.,]", "".join(chunk)) for cell in chunk)
    doubtful, has_hundreds = "", False
    for digits, _ in map(split_number, cells):
        if re.fullmatch(r"\+?[1-9]\d{0,2}[.,]\d\d\d", digits):
            doubtful = doubtful or digits
        elif marks := re.findall("[.,]", digits):  # A mark that repeats must group digits.
            return marks[-1] if marks.count(marks[-1]) == 1 else ".,".replace(marks[-1], ""), []
        has_hundreds |= digits.isdecimal() and len(digits) == 3
    # Those who group digits with points write decimal commas, and so part cells with no comma.
    if not doubtful or ("." in doubtful and table.delimiter in ", "):
        return ".", []
    if (mark := "," if table.delimiter == ";" else ".") in doubtful and not has_hundreds:
        return mark, [f"The mark in {doubtful} was read as decimal; --decimal changes that."]
    row = next(i for c in columns for i, cell in enumerate(c.cells()) if doubtful in cell)
    doubt = f"{doubtful!r} may have a decimal mark or a thousands separator"
    raise InvalidInput(f"{table.place(row)}: {doubt}; give --decimal . or --decimal ,")


class Times:
    """Columns whose times are compared with each other, in nanoseconds, with NaN for gaps.

    A time has the unit in its cell, or else in a column of units, in `unit`, or in its heading.
    """

    def __init__(
        self, table: Columns, columns: list[Column], unit: str | None, hertz: float | None
    ):
        self.columns, self._table, self._unit, self._hertz = columns, table, unit, hertz
        # Read as nanoseconds, any leak in a file of seconds would fall within the tolerance.
        is_small = 0 < np.median([c.median for c in columns]) < 1
        self._default = default = CYCLES if hertz else "s" if is_small else "ns"
        self._stated: set[str | None] = set()
        self._is_partial = not all(split_heading(c.name)[1] for c in columns)
        headed = {c: self._heading_unit(c) for c in columns}
        self.names = [split_heading(c.name)[0] if headed[c] else c.name or str(c) for c in columns]
        self.values = [self._load(self._with_units(c), unit or headed[c]) for c in columns]
        self.units = {each or default for each in self._stated}
        self.assumed = default if None in self._stated else None
        if len(self.units) > 1 and (self.assumed or (CYCLES in self.units and not hertz)):
            advice = "--unit for those that name none" if self.assumed else "the --clock of cycles"
            raise InvalidInput(f"the times are in different units; give {advice}")

    def _heading_unit(self, column: Column) -> str | None:
        """The unit in a heading. "zero byte in PS" and "high S" are names, and have none."""
        if (unit := split_heading(column.name)[1]) not in NANOSECONDS:
            return unit
        ns, longest = column.median * NANOSECONDS[unit], 10 if column.is_flat else 3600
        is_absurd = ns > 0 and not 0.1 <= ns <= longest * 1e9  # Flat ones may be timestamps.
        is_acronym = bool(re.search(r"[a-z].*\b[A-Z]+$", column.name[-80:]))
        is_explicit = column.is_called_time or column.name.endswith((")", "]"))
        doubts = 0 if is_explicit else self._is_partial + is_acronym + (is_acronym and unit == "s")
        if not self._unit and (is_absurd + doubts == 1) and (is_absurd or unit != self._default):
            advice = f"give --unit {unit} if so; else their unit, such as --unit {self._default}"
            raise InvalidInput(f"cannot tell whether {column} holds durations in {unit}: {advice}")
        return unit if is_absurd + doubts < 2 else None

    def _with_units(self, column: Column) -> Column:
        """Join each time to the unit in its row, as if both had been written in one cell."""
        found = [c for c in self._table.columns if c.holds_units]
        after = [c for c in found if c.number == column.number + 1]
        if not (found := after or found * (not split_heading(column.name)[1])):
            return column
        if len(found) > 1:
            raise InvalidInput(f"put the column with the unit of {column} right after it")
        runs = map(zip, column.chunks(), found[0].chunks())
        parts = ["\0".join(f"{t} {u}" if split_number(t)[0] else t for t, u in run) for run in runs]
        return Column(column.number, column.name, parts)

    def _load(self, column: Column, unit: str | None) -> NDArray[np.float64]:
        table, decimal = self._table, self._table.decimal

        def factor(own: str | None = None) -> float:
            self._stated.add(own or unit)
            return NANOSECONDS.get(own or unit or self._default, 1e9 / (self._hertz or 1e9))

        def time(cell: str) -> float:
            digits, own = split_number(cell)
            if (number := value(digits, decimal)) is not None:
                return number and number * factor(own)
            if cell.strip().lower() in MISSING:
                return np.nan
            place = table.place(next(i for i, c in enumerate(column.cells()) if c == cell.strip()))
            hint = f" whose decimal mark is {decimal!r}" if digits else ""
            raise InvalidInput(f"{place}: {shown(cell)} is not a number{hint}")

        def times(chunk: list[str]) -> NDArray[np.float64]:
            if ".,".replace(decimal, "") not in (text := "\0".join(chunk)):
                with suppress(ValueError):
                    values = np.fromiter(map(float, text.replace(",", ".").split("\0")), np.float64)
                    return values * factor() if values.any() else values
            return np.fromiter(map(time, chunk), np.float64)

        with np.errstate(over="ignore", invalid="ignore"):
            if isinstance(column.parts, list) or column.parts.dtype.kind in "SU":
                found = np.concatenate(list(map(times, column.chunks())))
            else:
                found = column.parts.astype(np.float64) * factor()
        for row in np.flatnonzero((found < 0) | (found > 1e15))[:1].tolist():
            cause = "negative" if found[row] < 0 else "over ten days; check the column and --unit"
            raise InvalidInput(f"{table.place(row)}: the time in {column} is {cause}")
        return found
