"""The columns of a table, and what their headings and cells look like."""

import re
import unicodedata
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._checks import shown
from . import numbers, units

MOST_LABELS = 1000
TIME = {"time", "times", "timing", "runtime", "duration", "latency", "elapsed", "rtt"}
_SAMPLE = 500
_FILLER = {"id", "name", "no", "number", "in", "of", "cpu", "wall", "execution", "response", "key"}


class Labels(NamedTuple):
    """Names, such as those of classes, and for each row its index into them."""

    names: list[str]
    codes: NDArray[np.int16]


@dataclass(eq=False)
class Column:
    number: int  # from 1
    name: str
    parts: list[str] | NDArray[Any]
    """An array, or runs of cells joined by NUL, which take far less memory than single cells."""

    def __str__(self) -> str:
        return shown(self.name) if self.name else f"column {self.number}"

    def chunks(self) -> Iterator[list[str]]:
        if isinstance(self.parts, list):
            return (part.split("\0") for part in self.parts)
        runs = (self.parts[at : at + _SAMPLE].tolist() for at in range(0, len(self.parts), _SAMPLE))
        return ([c.decode("latin-1") if type(c) is bytes else str(c) for c in run] for run in runs)

    def cells(self) -> Iterator[str]:
        return map(str.strip, chain.from_iterable(self.chunks()))

    @cached_property
    def words(self) -> set[str]:
        """What the heading says, but for a unit."""
        own = {word for word in units.words(self.name) if not units.named(word)}
        return own - _FILLER or own

    def is_called(self, vocabulary: Set[str]) -> bool:
        """True for "Time (ns)" or "class_id", and not for "class A" or "time of bad MAC"."""
        return bool(self.words) and self.words <= vocabulary

    @property
    def is_called_time(self) -> bool:
        return bool(units.named(self.name)) or self.is_called(TIME | {"t"})

    @property
    def is_marked_as_time(self) -> bool:
        unit = units.split(self.name)[1] or numbers.split(self.sample[0])[1]
        return bool(unit or self.words & TIME) or self.is_called_time

    @property
    def holds_units(self) -> bool:
        is_text = bool(self.sample) and not self.levels
        return is_text and (self.is_called({"unit", "units"}) or all(map(units.named, self.sample)))

    @cached_property
    def sample(self) -> list[str]:
        """The first cells that are not missing."""
        return list(islice((c for c in self.cells() if c.lower() not in numbers.MISSING), _SAMPLE))

    @cached_property
    def values(self) -> NDArray[np.float64]:
        """The sample's numbers, under whichever decimal mark fits. Empty if it is mostly text."""
        mark = numbers.decimal_mark(self.sample, ",")[0] or "."
        found = [numbers.value(d, mark) or 0.0 for d, _ in map(numbers.split, self.sample) if d]
        return np.array(found if 3 * len(found) >= 2 * len(self.sample) else []).clip(-1e30, 1e30)

    @cached_property
    def levels(self) -> int:
        """How many different numbers the sample has."""
        return len(np.unique(self.values))

    @property
    def has_few_levels(self) -> bool:
        return self.levels <= min(20, len(self.values) / 2)

    @property
    def is_flag(self) -> bool:
        return self.values.min() <= 1 and set(self.values) <= set(range(-1, 17))

    def is_near(self, other: "Column", factor: float) -> bool:
        low, high = np.quantile(self.values, (0.1, 0.9) if self.has_few_levels else (0.5, 0.5))
        return bool(high / factor <= np.median(other.values) <= low * factor)

    @property
    def is_ordered(self) -> bool:
        """Whether the numbers move one way, but for restarts and rows that threads swapped."""
        signs = np.sign(np.diff(self.values))
        return bool(abs(signs.sum()) >= max(0.7 * np.count_nonzero(signs), min(len(signs), 7), 3))

    @property
    def is_clock(self) -> bool:
        """True for timestamps and counters. Sorted durations differ: they bunch in the middle."""
        eighths = np.quantile(self.values if self.levels else 0, np.linspace(0, 1, 9))
        gaps, middle = np.diff(eighths), eighths[4]
        if any(1e9 < middle / scale < 2.2e9 for scale in (1, 1e3, 1e6, 1e9)):  # since 1970
            is_narrow = bool(gaps.sum() < middle / 1000)
            return self.is_ordered or (is_narrow and not units.split(self.name)[1])
        is_steady = bool(gaps.max() <= 3 * gaps.min() or 4 * eighths[1] < eighths[7])
        return self.is_ordered and is_steady and not self.has_few_levels

    @cached_property
    def labels(self) -> Labels | None:
        """The cells as names, whatever their case or notation. None if there are too many."""
        found: dict[str, tuple[int, str]] = {}
        codes: dict[str, int] = {}
        parts = []
        for chunk in self.chunks():
            for cell in (cell for cell in dict.fromkeys(chunk) if cell not in codes):
                name = " ".join(unicodedata.normalize("NFKC", cell).split())
                if re.fullmatch(r"\d{1,9}([.,]0*|([.,]\d+)?e\+?0?\d)", name, re.IGNORECASE):
                    name = f"{float(name.replace(',', '.')):.15g}"
                codes[cell] = found.setdefault(name.casefold(), (len(found), name))[0]
            if len(found) > MOST_LABELS:
                return None
            parts.append(np.fromiter(map(codes.__getitem__, chunk), np.int16, len(chunk)))
        return Labels([name for _, name in found.values()], np.concatenate(parts))

    @property
    def is_label(self) -> bool:
        """Whether the column sorts the rows into a few kinds."""
        names, codes = self.labels or ([], [])
        return 2 <= len(set(names) - {""}) <= len(codes) / 2 + 1


@dataclass
class Table:
    columns: list[Column]
    delimiter: str = ","
    preamble: str = ""  # the text above the data
    left_out: dict[str, list[int]] = field(default_factory=dict)  # the lines, by reason

    def place(self, row: int) -> str:
        return f"row {row}"
