"""The columns of a table, and what their headings and cells look like."""

import re
import unicodedata
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._checks import shown
from .cells import MISSING, split_heading, split_number, unit_named, value, words

MOST_LABELS = 1000
TIME = {"time", "times", "timing", "runtime", "duration", "latency", "elapsed", "rtt"}
_SAMPLE = 500
_UNIT_IN_CELL = re.compile(r"(?i)\d\s?([pnu\xb5\u03bcm]?s(ec\w*)?|cyc\w*|ticks?)\b|:\d\d[.,]\d")
_FILLER = {"id", "name", "no", "number", "in", "of", "wall", "execution", "response", "key"}


class Labels(NamedTuple):
    """Names, such as those of classes, and for each row its index into them."""

    names: list[str]
    codes: NDArray[np.int16]


class Column:
    """One column, numbered from 1. Most of what is known of it comes from its first cells."""

    def __init__(self, number: int, name: str, parts: list[str] | NDArray[Any]) -> None:
        self.number, self.name, self.parts = number, name, parts  # a part is cells joined by NUL
        own = {word for word in words(name) if not unit_named(word)}
        self.words = own - _FILLER or own
        filled = (cell for cell in self.cells() if cell.lower() not in MISSING)
        self.sample = list(islice(filled, _SAMPLE))
        cells = [digits for digits, _ in map(split_number, self.sample) if digits]
        cells = cells if 3 * len(cells) >= 2 * len(self.sample) else []  # Text has no values.
        found = [value(d, ".") or value(d, ",") or 0.0 for d in cells]
        self.values = np.clip(found, -1e30, 1e30)
        self.levels = len(set(found))
        self.is_varied = self.levels > min(20, len(found) / 2)
        self.is_flag = min(found, default=2) <= 1 and set(found) <= set(range(-1, 17))
        self.eighths = np.quantile(self.values if found else 0, np.linspace(0, 1, 9))
        self.median, gaps = float(self.eighths[4]), np.diff(self.eighths)
        self.is_flat = self.is_varied and gaps.max() <= 3 * gaps.min()  # whereas durations bunch
        self.is_called_time = bool(unit_named(name)) or self.is_called(TIME | {"t"})
        has_unit = split_heading(name)[1] or _UNIT_IN_CELL.search("".join(self.sample[:1]))
        self.is_marked_as_time = bool(has_unit or self.words & TIME) or self.is_called_time
        self.holds_units = False  # `layout` decides that, since "ms" may name a class.

    def __str__(self) -> str:
        return shown(self.name) if self.name else f"column {self.number}"

    def chunks(self) -> Iterator[list[str]]:
        if isinstance(self.parts, list):
            return (part.split("\0") for part in self.parts)
        runs = (self.parts[at : at + _SAMPLE].tolist() for at in range(0, len(self.parts), _SAMPLE))
        return ([c.decode("latin-1") if type(c) is bytes else str(c) for c in run] for run in runs)

    def cells(self) -> Iterator[str]:
        return map(str.strip, chain.from_iterable(self.chunks()))

    def is_called(self, vocabulary: Set[str]) -> bool:
        """Whether the heading has only these words: "Time (ns)" is called time, "MAC time" not."""
        return bool(self.words) and self.words <= vocabulary

    def is_near(self, other: "Column", factor: float = 2) -> bool:
        return self.median / factor <= other.median <= self.median * factor

    @property
    def is_ordered(self) -> bool:
        """Whether the numbers mostly rise or mostly fall, allowing for restarts and swaps."""
        steps, strides = (np.sign(self.values[lag:] - self.values[:-lag]) for lag in (1, 16))
        enough = max(0.7 * np.count_nonzero(steps), min(len(steps), 7), 3)
        return bool(abs(steps.sum()) >= enough or abs(strides.sum()) > max(0.95 * len(strides), 30))

    @cached_property
    def is_clock(self) -> bool:
        """Whether it holds timestamps or a counter. Sorted durations bunch up; these do not."""
        is_epoch = any(1e9 < self.median / scale < 2.2e9 for scale in (1, 1e3, 1e6, 1e9))
        if self.is_varied and self.is_ordered:
            return is_epoch or self.is_flat or bool(4 * self.eighths[1] < self.eighths[7])
        if is_epoch and np.ptp(self.values) < self.median / 1e3 and not split_heading(self.name)[1]:
            return self.is_flat or not self.is_varied
        if self.is_flat and self.levels == len(self.values) >= 100:
            with suppress(ValueError):  # Some durations nearly tie. The steps of a clock do not.
                gaps = np.diff(np.sort(np.fromiter(map(float, self.cells()), float)))
                return bool(4 * gaps.min() > np.median(gaps))
        return False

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

    @property
    def comes_in_runs(self) -> bool:
        """Whether the rows of each label stand together."""
        names, codes = self.labels or ([], [])
        return int(np.count_nonzero(np.diff(codes))) < 2 * len(names)


@dataclass
class Columns:
    columns: list[Column]
    delimiter: str = ","
    preamble: str = ""  # the text above the data
    left_out: dict[str, list[int]] = field(default_factory=dict)  # the lines, by reason
    lines: Sequence[int] = ()  # the line of each row, if the file is text
    decimal: str = "."

    def place(self, row: int) -> str:
        return f"line {self.lines[row]}" if self.lines else f"row {row}"
