"""Cost figures, each of which records whether it was counted, measured or modelled."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any, Literal

from ..._table import Table
from ...errors import InvalidInput

CostKind = Literal["counted", "measured", "modelled"]


@dataclass(frozen=True)
class Figure:
    """One cost of one run of a workload."""

    kind: CostKind
    field: str
    """The strategy and the layout."""
    workload: str
    quantity: str
    """products, carries, instructions, bytes, latency or throughput."""
    value: float
    unit: str = ""
    code: str = ""
    """gcc, clang, zig or assembly; empty for what is counted in the word program."""
    cpu: str = ""
    """A modelled CPU or "native"; for what is counted in compiled code, the architecture."""
    model: str = ""
    quartiles: tuple[float, float] | None = None
    cycles: float | None = None
    """A measured time, multiplied by the clock rate that was measured beside it."""
    per_element: bool = False
    """Whether the cost of several lanes was divided by their number."""

    @property
    def spread(self) -> str:
        """Half the distance between the quartiles."""
        return f"±{_half_width(self):.0%}" if self.quartiles else ""

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value not in ("", None)}


class Figures:
    """Figures that show as a table. `notes` says what is missing, and what to install for it."""

    def __init__(self, figures: Iterable[Figure] = (), notes: Iterable[str] = ()) -> None:
        self._figures = tuple(dict.fromkeys(figures))
        self.notes = tuple(dict.fromkeys(notes))

    def __iter__(self) -> Iterator[Figure]:
        return iter(self._figures)

    def __len__(self) -> int:
        return len(self._figures)

    def __add__(self, other: "Figures") -> "Figures":
        return Figures([*self, *other], [*self.notes, *other.notes])

    def where(self, **wanted: object) -> "Figures":
        """Return those with these attributes, as in `where(kind="measured", workload="mul")`."""
        if unknown := wanted.keys() - Figure.__dataclass_fields__.keys():
            raise InvalidInput(f"a figure has no attribute {min(unknown)!r}")
        found = (f for f in self if all(getattr(f, key) == wanted[key] for key in wanted))
        return Figures(found, self.notes)

    def least(self, **wanted: object) -> Figure | None:
        """The smallest of those with these attributes."""
        return min(self.where(**wanted), key=lambda figure: figure.value, default=None)

    def table(self) -> Table:
        """A column for each workload. A measured row is followed by its widest spread."""
        workloads = list(dict.fromkeys(figure.workload for figure in self))
        rows: dict[tuple[str, ...], dict[str, Figure]] = {}
        for f in sorted(self, key=lambda figure: (figure.kind, figure.cpu)):
            unit = ", ".join(filter(None, [f.quantity, f.unit, "per element" * f.per_element]))
            where = f"{f.cpu} ({f.model})" if f.model else f.cpu
            rows.setdefault((f.field, f.kind, unit, where, f.code), {})[f.workload] = f
        header = ["Layout", "Kind", "Quantity", "CPU", "Code", *workloads, "Spread"]
        lines = [
            [
                *key,
                *(row[w].value if w in row else None for w in workloads),
                max(row.values(), key=_half_width).spread,
            ]
            for key, row in rows.items()
        ]
        first = len({figure.field for figure in self}) == 1
        last = None if self.where(kind="measured") else -1
        return Table(
            header[first:last],
            (line[first:last] for line in lines),
            title=self._figures[0].field if first else "",
            notes=self.notes,
        )

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()


def _half_width(figure: Figure) -> float:
    low, high = figure.quartiles or (0, 0)
    return (high - low) / 2 / (figure.value or 1)
