"""A table that shows as text in a terminal, as HTML in a notebook, or as Markdown."""

import shutil
from collections.abc import Container, Iterable, Sequence
from html import escape
from itertools import zip_longest
from textwrap import indent, wrap

from ._text import printable

_WIDTH = 160  # where there is no terminal
_NARROWEST = 22


def number(value: float) -> str:
    """Format a number with at least three significant digits, and no exponent."""
    if value >= 99.95 or isinstance(value, int):
        return f"{value:,.0f}"
    return f"{value:.{1 if value >= 9.995 else 2}f}"


class Table:
    """Rows under a header, whose headings may have line breaks. None is an empty cell.

    Columns of numbers, and those whose index is in `right`, are aligned right.
    """

    def __init__(
        self,
        header: Sequence[str],
        rows: Iterable[Sequence[object]],
        *,
        title: str = "",
        notes: Iterable[str] = (),
        right: Container[int] = (),
    ) -> None:
        values = [list(row) for row in rows]
        self.header = list(header)
        self.rows = [[_cell(value) for value in row] for row in values]
        self.title = printable(title)
        self.notes = [printable(note) for note in notes]
        self._right = [
            i in right or any(isinstance(row[i], int | float) for row in values)
            for i in range(len(header))
        ]

    def __repr__(self) -> str:
        """Format as text, wrapping columns of text to fit the terminal where possible."""
        limit = shutil.get_terminal_size((_WIDTH, 0)).columns
        rows = [self.header, *self.rows]
        widths = [
            max(map(len, "\n".join(column).split("\n"))) for column in zip(*rows, strict=True)
        ]
        wrappable = [i for i, right in enumerate(self._right) if not right]
        for _ in range(sum(widths) + 2 * len(widths) - 2 - limit if wrappable else 0):
            widest = max(wrappable, key=widths.__getitem__)
            widths[widest] -= widths[widest] > _NARROWEST
        lines: list[Sequence[str]] = []
        for row in rows:
            lines += zip_longest(*map(_wrapped, row, widths), fillvalue="")
        body = "\n".join("  ".join(line).rstrip() for line in self._aligned(lines))
        notes = "\n".join(self.notes)  # Not wrapped: a note may hold a command to be copied.
        return "\n\n".join(filter(None, [self.title, body, notes]))

    def markdown(self) -> str:
        rows = [[heading.replace("\n", ", ") for heading in self.header], *self.rows]
        header, *body = self._aligned([[cell.replace("|", r"\|") for cell in row] for row in rows])
        rule = [
            "-" * (len(cell) - right) + ":" * right
            for cell, right in zip(header, self._right, strict=True)
        ]
        table = "\n".join(f"| {' | '.join(line)} |" for line in (header, rule, *body))
        return "\n\n".join(filter(None, [self.title, table, *self.notes]))

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Sequence[str]) -> str:
            sides = (f"{'right' if right else 'left'};padding:2px 8px" for right in self._right)
            texts = (escape(cell).replace("\n", "<br>") for cell in cells)
            pairs = zip(sides, texts, strict=True)
            return "".join(f'<{tag} style="text-align:{s}">{text}</{tag}>' for s, text in pairs)

        body = "".join(f"<tr>{line('td', row)}</tr>" for row in self.rows)
        title = f"<p><b>{escape(self.title)}</b></p>" if self.title else ""
        notes = (
            f"<p><small>{'<br>'.join(map(escape, self.notes))}</small></p>" if self.notes else ""
        )
        head = f"<thead><tr>{line('th', self.header)}</tr></thead>"
        return f"{title}<table>{head}<tbody>{body}</tbody></table>{notes}"

    def _aligned(self, rows: Sequence[Sequence[str]]) -> list[list[str]]:
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return [
            [
                cell.rjust(width) if right else cell.ljust(width)
                for cell, width, right in zip(row, widths, self._right, strict=True)
            ]
            for row in rows
        ]


def tabulate(rows: Iterable[Sequence[object]], markdown: bool) -> str:
    """Format a header and its rows, with the first column aligned left and the others right."""
    header, *body = rows
    table = Table(list(map(str, header)), body, right=range(1, len(header)))
    return table.markdown() if markdown else indent(repr(table), "  ")


def _cell(value: object) -> str:
    if isinstance(value, int | float):
        return number(value)
    return "" if value is None else printable(str(value))


def _wrapped(text: str, width: int) -> list[str]:
    if "\n" in text or len(text) <= width:
        return text.split("\n")
    return wrap(text, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
