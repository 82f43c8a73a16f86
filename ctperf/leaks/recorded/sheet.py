"""Reading a text table as people save it: any common delimiter, titles, comments, blank rows."""

import csv
import io
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, islice

from ..._text import decode
from ...errors import InvalidInput
from .cells import MISSING, split_number, unit_named
from .column import Column, Columns

MOST_COLUMNS = 1024
_LONGEST_LINE = 1 << 20  # bytes
_HEAD = 1 << 17  # how many characters are examined to find the delimiter and the header
_CHUNK_ROWS = 500  # few enough to stay in the cache, and out of the garbage collector's way
_DELIMITERS = "\t;|, "  # in order of precedence, since the last two also stand inside numbers
_Rows = list[list[str]]
_Header = tuple[int, list[int], list[str]]  # where the data starts, the header's rows, the headings
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A")
_SUMMARY = re.compile(r"(?i)(grand )?totals?|sum|mean|average|avg|median|std|stdev|min|max")


def read_sheet(file: io.BufferedReader, comments: bool | None) -> Columns:
    """Return the columns of a file or a pipe, with an account of the lines that are not data."""
    text = _text(file)
    delimiter, rows = _split(head := text.readlines(_HEAD))
    shape = Counter(map(_shape, filter(_has_data, reversed(rows)))).most_common(1)[0][0]
    start, header, names = _find_header(head, rows, delimiter, shape)
    titles = [i + 1 for i in range(start) if i not in header and not _is_blank(rows[i])]
    left_out, lines = defaultdict(list, {"above the table": titles}), array("Q")
    headers, width = [rows[i] for i in header], len(names)
    firsts = Counter(row[0] for row in rows[start:] if _has_data(row))
    odd = MISSING | {row[-1].lower() for row in headers}

    def why_not_data(row: list[str]) -> str | None:
        if _is_blank(row) or row in headers:  # Files that were joined end to end repeat theirs.
            return "repeating the header" if row in headers else "without values"
        if not row[0].startswith(("#", "```")) or _SPREADSHEET_ERROR.fullmatch(row[0]):
            return None
        # A row of the class "#1 padding" is data. "#fixed" or "#512" may have been commented out.
        fits = _shape(row)[1 : len(shape)] == shape[1:] and _has_data(row)
        if comments or not ((bare := row[0].lstrip("# ")) and (fits or firsts[row[0]] > 1)):
            return "of comment"
        is_copy = bare in firsts or re.fullmatch(r"[\d\WeTZ]+", bare)
        return "commented out" if is_copy and comments is None else None

    def data() -> Iterator[list[str]]:
        for row in reader:
            line = start + reader.line_num
            # Most rows are plainly data. Large files owe their speed to this one test.
            if len(row) != width or row[-1].strip().lower() in odd or "#" in row[0]:
                if reason := why_not_data(row := _trimmed(row)):
                    left_out[reason] += [line] if row else []
                    continue
                if len(row) > width:
                    expected = f"{width} were expected; decimal commas need quotes"
                    raise InvalidInput(f"line {line}: {len(row)} cells where {expected}")
                row += [""] * (width - len(row))
            lines.append(line)
            yield row

    reader = csv.reader(chain(head[start:], text), delimiter=delimiter, skipinitialspace=True)
    body, chunks = data(), []
    try:
        while chunk := list(islice(body, _CHUNK_ROWS)):
            chunks.append(list(map("\0".join, zip(*chunk, strict=True))))
    except csv.Error as error:
        raise InvalidInput(f"line {start + reader.line_num}: is a quote left open?") from error
    if (count := len(left_out["commented out"])) > max(20, len(lines) / 20):
        advice = "give --comments if so; if # is part of a class's name, give --no-comments"
        raise InvalidInput(f"{count:,} rows that start with # may be comments: {advice}")
    if not chunks:
        raise InvalidInput("found no rows of times below the header")
    for i, last in enumerate(part.rpartition("\0")[2] for part in chunks[-1]):
        if _SUMMARY.fullmatch(last.strip(" :")) and sum(c[i].count(last) for c in chunks) < 3:
            raise InvalidInput(f"line {lines[-1]}: {last!r} is no measurement")
    columns = [Column(i + 1, name, [c[i] for c in chunks]) for i, name in enumerate(names)]
    return Columns(columns, delimiter, "".join(head[:start]), left_out, lines)


def _text(file: io.BufferedReader) -> io.TextIOWrapper:
    """Read a file, stopping as soon as it proves to be no table or to pass a limit."""
    data = bytearray()
    while block := file.read(_LONGEST_LINE):
        if not data and block.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
            raise InvalidInput("this is a workbook or an archive; unpack it, or save it as CSV")
        if max(map(len, bytes(data[-_LONGEST_LINE:] + block).splitlines())) > _LONGEST_LINE:
            raise InvalidInput("a line is longer than the limit of 1 MiB")
        if len(data) == _LONGEST_LINE:  # A large file must pass on its start, before it is held.
            _split(decode(data).splitlines())
        data += block
    text = decode(data).replace("\0", " ").replace("\ufeff", "").replace("\x1a", "")
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")  # far smaller than a StringIO


def _split(lines: list[str]) -> tuple[str, _Rows]:
    """Return the first delimiter that makes nearly as many rows of data as any, and the rows."""
    splits = {mark: [_cells(line, mark) for line in lines[:2000]] for mark in _DELIMITERS}
    scores = {mark: sum(map(_has_data, rows)) for mark, rows in splits.items()}
    if not (most := max(scores.values())):
        raise InvalidInput("found no rows with a class and a time, or two times; is it empty?")
    delimiter = next(mark for mark in scores if 2 * scores[mark] > most)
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
    return tuple(bool(split_number(cell)[0]) for cell in row)


def _has_data(row: list[str]) -> bool:
    return len(row) > 1 and row[0] != "#" and any(split_number(cell)[0] for cell in row)


def _find_header(lines: list[str], rows: _Rows, delimiter: str, shape: tuple[bool, ...]) -> _Header:
    """Choose the header among the rows above the data, which may be titles and comments too."""
    start = _first_data_row(rows, shape)
    width = max(len(shape), len(rows[start]))
    above = {i: row for i, row in enumerate(rows[:start]) if not _is_blank(row)}
    if delimiter == " ":  # as in NumPy's "# class time", and in "class time (us)"
        above = {i: re.split(r" (?![(\[])", " ".join(row).lstrip("# ")) for i, row in above.items()}
    of_units = [i for i in above if all(unit_named(c) or c.lower() in MISSING for c in above[i])]

    def rank(i: int) -> tuple[bool | int, ...]:
        row, is_comment = above[i], rows[i][0].startswith("#") and len(rows[i][0]) > 1
        return len(row) >= width, i not in of_units, not any(_shape(row)), not is_comment, i

    fitting = [i for i in above if len(above[i]) == width or not rows[i][0].startswith("#")]
    if (at := max((i for i in fitting if len(above[i]) > 1), key=rank, default=None)) is None:
        return start, [], [""] * width
    names = [re.sub(r"^#(?!\d) *", "", above[at][0]), *above[at][1:]]
    firsts = [row[0] for row in rows[start:] if row]
    if unit_named(rows[start][-1]) or lines[at].rstrip("\n").endswith(delimiter):
        names += [""] * (width - len(names))
    elif len(names) == width - 1 and "".join(firsts).isdecimal() and len({*firsts}) == len(firsts):
        names.insert(0, "")  # R gives its row numbers no heading.
    if (below := next((i for i in above if i > at), at)) == at or below not in of_units:
        return at + 1, [at], names
    for i, cell in enumerate(above[below][: len(names)]):
        names[i] += f" ({cell.strip('()[]')})" if unit_named(cell) else ""
    return below + 1, [at, below], names


def _first_data_row(rows: _Rows, shape: tuple[bool, ...]) -> int:
    """Find where the data starts. A title ("Runs,500") may have its shape and a spoilt row may not,
    so a row counts as data if some cell has the text or the magnitude of those below it."""

    def traits(row: list[str]) -> set[tuple[int, str | int]]:
        cells = ((i, c, re.match(r"\d{1,30}", split_number(c)[0])) for i, c in enumerate(row) if c)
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
