"""Loading the columns of a text or NumPy file that matter."""

import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...errors import InvalidInput
from .layout import Layout, infer
from .numbers import BadCell, Numbers, quoted
from .sheet import Chunk, Sheet

MOST_CLASSES = 1000
_OWN_FORMAT = re.compile(r"ctperf timings, format (\d+)")


@dataclass
class Labels:
    """A column of names, such as classes. Neither case nor a number's notation matters."""

    role: str
    names: list[str] = field(default_factory=list)
    first_seen: list[str] = field(default_factory=list)
    """Where each name first stands, such as "line 7"."""
    _parts: list[NDArray[np.int16]] = field(default_factory=list)
    _by_cell: dict[str, int] = field(default_factory=dict)

    @property
    def codes(self) -> NDArray[np.int16]:
        """For each row, its index into `names`."""
        self._parts = [np.concatenate(self._parts)]
        return self._parts[0]

    def extend(self, cells: Sequence[str], lines: Sequence[int], place: str = "line") -> None:
        for cell in dict.fromkeys(cells):
            if cell not in self._by_cell:
                self._by_cell[cell] = self._code(cell, f"{place} {lines[cells.index(cell)]}")
        self._parts.append(np.fromiter(map(self._by_cell.__getitem__, cells), np.int16, len(cells)))

    def _code(self, cell: str, place: str) -> int:
        name = " ".join(unicodedata.normalize("NFKC", cell).split())
        if re.fullmatch(r"\d{1,9}([.,]0*|([.,]\d+)?e\+0\d)", name, re.IGNORECASE):
            name = f"{float(name.replace(',', '.')):.15g}"
        if not name:
            raise InvalidInput(f"{place}: the {self.role} is missing")
        for code, known in enumerate(self.names):
            if known.casefold() == name.casefold():
                return code
        if len(self.names) == MOST_CLASSES:
            raise InvalidInput(
                f"{place}: over {MOST_CLASSES} different values in the {self.role} column; "
                "name the right one with --class-column"
            )
        self.names.append(name)
        self.first_seen.append(place)
        return len(self.names) - 1


@dataclass
class Table:
    """What a file holds, in the file's units."""

    names: list[str]
    """The heading of each column of `times`."""
    times: NDArray[np.float64]
    """A column for each class, with NaN for a gap; or one column, with `labels`."""
    labels: Labels | None = None
    targets: Labels | None = None
    blocks: NDArray[np.float64] | None = None
    source: str | None = None
    notes: list[str] = field(default_factory=list)


def read(
    path: Path, class_column: str | None, time_column: str | None, decimal: str | None
) -> Table:
    try:
        with path.open("rb", buffering=1 << 16) as file:
            assert isinstance(file, io.BufferedReader)
            if file.peek(6).startswith(np.lib.format.MAGIC_PREFIX):
                return _read_array(file, class_column, time_column)
            sheet = Sheet(file)
            layout = infer(sheet.names, sheet.sample, class_column, time_column)
            return _read_sheet(sheet, layout, Numbers(sheet.delimiter, decimal))
    except OSError as error:
        raise InvalidInput(f"cannot read it: {error.strerror}") from error


def _read_sheet(sheet: Sheet, layout: Layout, numbers: Numbers) -> Table:
    own = _OWN_FORMAT.search("\n".join(sheet.preamble))
    if own and own[1] != "1":
        raise InvalidInput(f"it has format {own[1]}, which needs a newer ctperf")
    labels = Labels("class") if layout.label is not None else None
    targets = Labels("benchmark") if layout.target is not None else None
    times, blocks = [], []
    for chunk in sheet.chunks():
        times.append(_convert(chunk, layout.times, numbers, gaps=labels is None))
        if layout.block is not None:
            blocks.append(_convert(chunk, (layout.block,), numbers, gaps=False)[:, 0])
        for names, column in ((labels, layout.label), (targets, layout.target)):
            if names and column is not None:
                names.extend(chunk.columns[column], chunk.lines)
    return Table(
        [sheet.names[column] or f"column {column + 1}" for column in layout.times],
        np.concatenate(times),
        labels,
        targets,
        np.concatenate(blocks) if blocks else None,
        "ctperf" if own else layout.source,
        [numbers.note] if numbers.note else [],
    )


def _convert(
    chunk: Chunk, columns: Sequence[int], numbers: Numbers, *, gaps: bool
) -> NDArray[np.float64]:
    cells = list(chain.from_iterable(chunk.columns[column] for column in columns))
    try:
        values = numbers.convert(cells)
    except BadCell as error:
        line = chunk.lines[error.index % len(chunk.lines)]
        raise InvalidInput(f"line {line}: {error}") from None
    if not gaps and (missing := np.isnan(values)).any():
        # Dropping it could hide the slowest calls, such as those that timed out.
        raise InvalidInput(f"line {chunk.lines[int(missing.argmax())]}: the time is missing")
    return values.reshape(len(columns), -1).T


def _read_array(
    file: io.BufferedReader, class_column: str | None, time_column: str | None
) -> Table:
    with _as_invalid("this NumPy file cannot be read"):
        array = np.load(file if file.seekable() else io.BytesIO(file.read()), allow_pickle=False)
    if array.dtype.names and array.ndim == 1:
        names, columns = list(array.dtype.names), [array[name] for name in array.dtype.names]
    elif array.ndim == 2 and not array.dtype.names and 2 <= min(array.shape) <= MOST_CLASSES:
        columns = list(array.T if len(array) >= array.shape[1] else array)
        names = [""] * len(columns)
    else:
        raise InvalidInput(f"the array needs two columns or more, but has shape {array.shape}")
    if any(column.ndim != 1 or column.dtype.kind not in "biufSU" for column in columns):
        raise InvalidInput(f"the array must hold real numbers and names, not {array.dtype}")

    sample = list(zip(*(_as_text(column[:2000]) for column in columns), strict=True))
    layout = infer(names, sample, class_column, time_column)
    with _as_invalid("the times are not all numbers"):
        times = np.stack([columns[i].astype(np.float64) for i in layout.times], axis=1)
    bad = (times < 0) | np.isinf(times) | (np.isnan(times) & (layout.label is not None))
    if bad.any():
        row, column = np.argwhere(bad)[0]
        raise InvalidInput(f"row {row}: {quoted(str(times[row, column]))} is not a time")
    table = Table([names[i] or f"column {i + 1}" for i in layout.times], times)
    if layout.label is not None:
        table.labels = _array_labels("class", columns[layout.label])
    if layout.target is not None:
        table.targets = _array_labels("benchmark", columns[layout.target])
    if layout.block is not None:
        with _as_invalid("the blocks are not all numbers"):
            table.blocks = columns[layout.block].astype(np.float64)
    return table


def _array_labels(role: str, column: NDArray[np.generic]) -> Labels:
    labels, step = Labels(role), 1 << 16
    for start in range(0, len(column), step):
        labels.extend(_as_text(column[start : start + step]), range(start, start + step), "row")
    return labels


def _as_text(column: NDArray[np.generic]) -> list[str]:
    if column.dtype.kind == "S":
        return [cell.decode(errors="replace") for cell in column.tolist()]
    return list(map(str, column.tolist()))


@contextmanager
def _as_invalid(cause: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # NumPy reads a header as Python source, and passes on any failure.
        raise InvalidInput(f"{cause}: {error}") from error
