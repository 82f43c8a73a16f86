"""A text table as people save it: any common delimiter, titles, comments, blank rows."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, islice

from ..._text import decode
from ...errors import InvalidInput
from . import units
from .column import Column, Table
from .numbers import MISSING, split

MOST_COLUMNS = 1024
_LONGEST_LINE = 1 << 20  # bytes
_HEAD = 1 << 17  # the characters, up to the end of a line, that show how the table is written
_CHUNK_ROWS = 500  # few enough to stay in the cache, and out of the garbage collector's way
_DELIMITERS = "\t;|, "  # in order of precedence, since the last two also stand inside numbers
_Rows = list[list[str]]
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A")
_SUMMARY = re.compile(r"(?i)(grand )?totals?|sum|mean|average|avg|median|std|stdev|min|max")


class Sheet(Table):
    """The columns of a file or a pipe, and an account of the lines that are not data."""

    def __init__(self, file: io.BufferedReader) -> None:
        text = decode(_checked_bytes(file))
        delimiter, rows = _split(head := next(_blocks(text), []))
        start, header, names = _find_data(head, rows, delimiter)
        super().__init__([], delimiter, "".join(head[:start]), defaultdict(list))
        for line, row in enumerate(rows[:start], 1):
            if not _is_blank(row) and line not in header:
                self.left_out["above the table"].append(line)
        self._headers, self._width = [rows[line - 1] for line in header], len(names)
        self._shape = _commonest_shape(rows[start:])
        self._first_cells = Counter(row[0] for row in rows[start:] if _shape(row) == self._shape)
        self._lines: list[Sequence[int]] = []
        parts: list[list[str]] = [[] for _ in names]
        for columns in self._chunks(islice(chain.from_iterable(_blocks(text)), start, None), start):
            for part, cells in zip(parts, columns, strict=False):
                part.append("\0".join(cells))
        if not self._lines:
            raise InvalidInput("found no rows of times below the header")
        self.columns = [Column(i + 1, name, parts[i]) for i, name in enumerate(names)]
        for *_, last in (part[-1].rpartition("\0") for part in parts):
            if _SUMMARY.fullmatch(last.strip(" :")) and text.count(last) < 3:
                raise InvalidInput(f"line {self._lines[-1][-1]}: {last!r} is no measurement")

    def place(self, row: int) -> str:
        return f"line {next(islice(chain.from_iterable(self._lines), row, None))}"

    def _chunks(self, source: Iterable[str], start: int) -> Iterator[list[tuple[str, ...]]]:
        reader = csv.reader(source, delimiter=self.delimiter, skipinitialspace=True)
        while True:
            first, rows, cells = start + reader.line_num + 1, [], 0
            try:
                for row in islice(reader, _CHUNK_ROWS):
                    rows.append(row)
                    if (cells := cells + len(row)) > _HEAD:
                        break
            except csv.Error as error:
                cause = "a cell is too long; is a quote above it left open?"
                raise InvalidInput(f"line {start + reader.line_num}: {cause}") from error
            if not rows:
                return
            lines, filled = range(first, start + reader.line_num + 1), list(filter(None, rows))
            columns = list(zip(*filled, strict=True)) if len(set(map(len, filled))) == 1 else []
            if len(lines) == len(rows) and self._is_tidy(columns):
                self._lines.append(lines if all(rows) else list(compress(lines, rows)))
                yield columns
            elif tidied := dict(self._tidy(rows, first)):
                self._lines.append(list(tidied))
                yield list(zip(*tidied.values(), strict=True))

    def _is_tidy(self, columns: list[tuple[str, ...]]) -> bool:
        """True if `_tidy` would surely drop no row. Large files owe their speed to this."""
        if len(columns) < self._width or any(map(any, columns[self._width :])):
            return False
        last = "\n".join(["", *columns[self._width - 1], ""]).replace(" ", "").lower()
        odd = (*MISSING, *(row[-1].replace(" ", "").lower() for row in self._headers))
        return not any(f"\n{cell}\n" in last for cell in odd) and "#" not in "".join(columns[0])

    def _tidy(self, rows: Iterable[list[str]], line: int) -> Iterator[tuple[int, list[str]]]:
        for raw in rows:
            if _is_blank(row := _trimmed(raw)):
                if row:
                    self.left_out["without values"].append(line)
            elif row in self._headers:  # as in files that were joined end to end
                self.left_out["repeating the header"].append(line)
            elif self._is_comment(row):
                self.left_out["of comment"].append(line)
            elif len(row) > self._width:
                hint = "; decimal commas need quotes" if self.delimiter == "," else ""
                expected = f"{len(row)} cells where {self._width} were expected"
                raise InvalidInput(f"line {line}: {expected}{hint}")
            else:
                yield line, row + [""] * (self._width - len(row))
            line += 1 + "".join(raw).count("\n")

    def _is_comment(self, row: list[str]) -> bool:
        """A row of the class "#1 padding" is data. One that was commented out is not."""
        if not row[0].startswith(("#", "```")) or _SPREADSHEET_ERROR.fullmatch(row[0]):
            return False
        bare, seen = row[0].lstrip("# "), self._first_cells
        fits = seen[row[0]] > 1 or _shape(row)[: len(self._shape)] == self._shape
        return not (bare and fits and bare not in seen and not re.match(r"\d+[-/:]\d", bare))


def _checked_bytes(file: io.BufferedReader) -> bytearray:
    """Read a file, stopping as soon as it proves to be no table or to pass a limit."""
    data = bytearray()
    while block := file.read(_LONGEST_LINE):
        if not data and block.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
            raise InvalidInput("this is a workbook or an archive; unpack it, or save it as CSV")
        unfinished = len(data) - 1 - max(data.rfind(end, -_LONGEST_LINE - 1) for end in b"\n\r")
        ends = [at for end in b"\n\r" if (at := block.find(end)) >= 0]
        if unfinished + min(ends, default=len(block)) > _LONGEST_LINE:
            raise InvalidInput("a line is longer than the limit of 1 MiB")
        if len(data) == _LONGEST_LINE:  # A large file must pass on its start, before it is held.
            _split(next(_blocks(decode(data))))
        data += block
    return data


def _blocks(text: str) -> Iterator[list[str]]:
    """The lines of a text, a few at a time."""
    at, line_end = 0, re.compile(r"\r?\n|\r|\Z")
    while at < len(text) and (end := line_end.search(text, min(at + _HEAD, len(text)))):
        block = text[at : end.end()].replace("\0", " ").replace("\ufeff", "").replace("\x1a", "")
        yield io.StringIO(block, newline=None).readlines()
        at = end.end()


def _split(lines: list[str]) -> tuple[str, _Rows]:
    """Return the first delimiter that makes nearly as many rows of data as any, and the rows."""
    if not any(map(str.strip, lines)):
        raise InvalidInput("the file is empty")
    splits = {mark: [_cells(line, mark) for line in lines[:2000]] for mark in _DELIMITERS}
    scores = {mark: sum(map(_has_data, rows)) for mark, rows in splits.items()}
    delimiter = next((mark for mark in scores if 2 * scores[mark] > max(scores.values())), ",")
    if (width := max(map(len, splits[delimiter]))) > MOST_COLUMNS:
        raise InvalidInput(f"it has {width:,} columns, and the limit is {MOST_COLUMNS:,}")
    return delimiter, splits[delimiter]


def _cells(line: str, delimiter: str) -> list[str]:
    """Split one line by itself, so that a stray quote in a title swallows nothing."""
    try:
        return _trimmed(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
    except csv.Error:
        return [line]


def _trimmed(row: list[str]) -> list[str]:
    cells = list(map(str.strip, row))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_blank(row: list[str]) -> bool:
    return all(cell.lower() in MISSING for cell in row)


def _shape(row: list[str]) -> tuple[bool, ...]:
    return tuple(bool(split(cell)[0]) for cell in row)


def _has_data(row: list[str]) -> bool:
    return len(row) > 1 and row[0] != "#" and any(split(cell)[0] for cell in row)


def _commonest_shape(rows: _Rows) -> tuple[bool, ...]:
    shapes = Counter(map(_shape, filter(_has_data, reversed(rows))))
    if not shapes:
        raise InvalidInput("found no rows with a class and a time, or with a time for each class")
    return shapes.most_common(1)[0][0]


def _find_data(lines: list[str], rows: _Rows, delimiter: str) -> tuple[int, list[int], list[str]]:
    """Return the index of the first row of data, the header's line numbers, and the headings."""
    shape = _commonest_shape(rows)
    start = _first_data_row(rows, shape)
    width = max(len(shape), len(rows[start]))
    above = {i: row for i, row in enumerate(rows[:start]) if not _is_blank(row)}
    if delimiter == " ":  # as in NumPy's "# class time", and in "class time (us)"
        above = {i: re.split(r" (?![(\[])", " ".join(row).lstrip("# ")) for i, row in above.items()}

    def is_units(row: list[str]) -> bool:
        return all(units.named(cell) or cell.lower() in MISSING for cell in row)

    def rank(i: int) -> tuple[bool | int, ...]:
        row, is_comment = above[i], rows[i][0].startswith("#") and len(rows[i][0]) > 1
        return len(row) >= width, not is_units(row), not any(_shape(row)), not is_comment, i

    fitting = [i for i in above if len(above[i]) == width or not rows[i][0].startswith("#")]
    at = max((i for i in fitting if len(above[i]) > 1), key=rank, default=None)
    if at is None:
        return start, [], [""] * width
    names = [re.sub(r"^#(?!\d) *", "", above[at][0]), *above[at][1:]]
    if len(names) == width - 1 > 1 and rows[start][0] == "1" and lines[at][-2] != delimiter:
        names.insert(0, "")  # R gives its row numbers no heading.
    elif units.named(rows[start][-1]) or lines[at].rstrip("\n").endswith(delimiter):
        names += [""] * (width - len(names))
    below = next((i for i in above if i > at), None)
    if below is None or not is_units(above[below]):
        return at + 1, [at + 1], names
    for i, cell in enumerate(above[below][: len(names)]):
        names[i] += f" ({cell.strip('()[]')})" if units.named(cell) else ""
    return below + 1, [at + 1, below + 1], names


def _first_data_row(rows: _Rows, shape: tuple[bool, ...]) -> int:
    """Data has the commonest shape. So may a title ("Runs,500") or headings ("128,256"), and a
    spoilt row may not. What tells them apart is whether a cell has the text or the magnitude of
    those below it."""

    def traits(row: list[str]) -> set[tuple[int, str | int]]:
        cells = ((i, c, re.match(r"\d{1,30}", split(c)[0])) for i, c in enumerate(row) if c)
        return {(i, (int(n[0]) | 8).bit_length() if n else c.lower()) for i, c, n in cells}

    shapely = [i for i, row in enumerate(rows) if _shape(row) == shape]
    seen = Counter(trait for i in shapely for trait in traits(rows[i]))
    like = {trait for trait in seen if seen[trait] > 1}
    # A first call may be many times as slow as the rest, but not much faster.
    like |= {(i, n + more) for i, n in like if isinstance(n, int) for more in range(-1, 4)}
    first = max(shapely[:100], key=lambda i: sum(seen[t] > 1 for t in traits(rows[i])))
    for i in reversed(range(first)):
        is_from_pandas = "".join(rows[i]) in ("01", "012", "0123") and rows.count(rows[i]) == 1
        if traits(rows[i]) & like and not is_from_pandas:
            first = i
        elif not _is_blank(rows[i]) and not rows[i][0].startswith("#"):
            break
    return first
