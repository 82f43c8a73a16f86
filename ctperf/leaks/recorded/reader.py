"""Loading a text or NumPy file: its columns, their roles, and the times as numbers."""

import io
import re
from collections.abc import Callable
from contextlib import suppress
from operator import indexOf
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..._checks import shown
from ...errors import InvalidInput
from . import numbers
from .column import Column, Table
from .sheet import MOST_COLUMNS, Sheet


def read(path: Path) -> Table:
    try:
        with path.open("rb") as file:
            is_array = file.peek(6).startswith(np.lib.format.MAGIC_PREFIX)
            return _read_array(file) if is_array else Sheet(file)
    except OSError as error:
        raise InvalidInput(f"cannot read it: {error.strerror}") from error


def _read_array(file: io.BufferedReader) -> Table:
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
    return Table([Column(i + 1, names[i] if names else "", parts[i]) for i in range(width)])


def decimal_mark(table: Table, columns: list[Column]) -> tuple[str, list[str]]:
    """Return the mark that the times themselves show to be decimal, and any doubt as a note."""
    chunks = (chunk for c in columns if isinstance(c.parts, list) for chunk in c.chunks())
    cells = (cell for chunk in chunks if re.search("[.,]", "".join(chunk)) for cell in chunk)
    mark, doubtful = numbers.decimal_mark(cells, table.delimiter)
    if mark is None:
        row = next(i for c in columns for i, cell in enumerate(c.cells()) if doubtful in cell)
        raise InvalidInput(
            f"{table.place(row)}: {doubtful!r} may have a decimal mark or a thousands separator; "
            "say which mark is decimal with --decimal . or --decimal ,"
        )
    note = f"The mark in {doubtful} was read as decimal. If it groups digits, set --decimal."
    return mark, [note] * bool(doubtful)


def load_times(
    table: Table, column: Column, decimal: str, factor: Callable[[str | None], float]
) -> NDArray[np.float64]:
    """Return a column's times, with NaN for gaps, each times the `factor` for its cell's unit."""

    def time(cell: str) -> float:
        digits, unit = numbers.split(cell)
        if (value := numbers.value(digits, decimal)) is not None:
            return value and value * factor(unit)
        if cell.strip().lower() in numbers.MISSING:
            return np.nan
        place = table.place(indexOf(column.cells(), cell.strip()))
        hint = f" whose decimal mark is {decimal!r}" if digits else ""
        raise InvalidInput(f"{place}: {shown(cell)} is not a number{hint}")

    def times(chunk: list[str]) -> NDArray[np.float64]:
        if ".,".replace(decimal, "") not in (text := "\0".join(chunk)):
            with suppress(ValueError):
                values = np.fromiter(map(float, text.replace(",", ".").split("\0")), np.float64)
                return values * factor(None) if values.any() else values
        return np.fromiter(map(time, chunk), np.float64)

    with np.errstate(over="ignore", invalid="ignore"):
        if isinstance(column.parts, list) or column.parts.dtype.kind in "SU":
            found = np.concatenate(list(map(times, column.chunks())))
        else:
            found = column.parts.astype(np.float64) * factor(None)
    for row in np.flatnonzero((found < 0) | (found > 1e15))[:1].tolist():
        cause = "is negative" if found[row] < 0 else "is over ten days; check the column and --unit"
        raise InvalidInput(f"{table.place(row)}: the time in {column} {cause}")
    return found
