"""The record of what was read from a file and what was left out, which each result shows."""

from dataclasses import dataclass
from typing import Any

from ..._checks import shown
from .cells import CYCLES, split_heading
from .column import Columns
from .layout import Roles
from .reader import Times

_MOST_SHOWN = 8
_ASSUMED = {"s": "seconds", "ns": "nanoseconds", CYCLES: "cycles"}


@dataclass(frozen=True)
class Account:
    rows: int
    columns: dict[str, list[str | int]]  # by role; a column with no heading goes by its number
    units: list[str]
    assumed: str | None  # the unit, if the file names none
    left_out: dict[str, list[int]]
    remarks: list[str]

    @classmethod
    def of(
        cls,
        table: Columns,
        layout: Roles,
        times: Times,
        unit: str | None,
        hertz: float | None,
        remarks: list[str],
    ) -> "Account":
        roles = {
            "times": times.columns,
            "classes": [layout.label] if layout.label else [],
            "tests": layout.groups,
            "blocks": [layout.block] if layout.block else [],
            "units": [c for c in table.columns if c.holds_units],
        }
        used = {*layout.times, *(column for columns in roles.values() for column in columns)}
        roles["unused"] = [c for c in table.columns if c not in used and (c.name or c.sample)]
        remarks = list(remarks)
        if times.assumed:
            name = _ASSUMED[times.assumed]
            remarks.append(f"The file names no unit, so {name} were assumed; --unit changes that.")
        if unit and {split_heading(column.name)[1] for column in times.columns} - {None, unit}:
            remarks.append(f"--unit {unit} overrides the header.")
        if CYCLES in times.units and not hertz:
            remarks.append("Each ns here stands for one cycle. For real times, give --clock.")
        columns = {role: [c.name or c.number for c in found] for role, found in roles.items()}
        rows = len(times.values[0])
        left_out = {reason: lines for reason, lines in table.left_out.items() if lines}
        return cls(rows, columns, sorted(times.units), times.assumed, left_out, remarks)

    def notes(self, classes: tuple[str, str], available: int, used: int) -> list[str]:
        roles = [
            f"{'did not use' if role == 'unused' else f'{role} from'} "
            + _some([shown(c) if isinstance(c, str) else f"column {c}" for c in columns])
            + f", in {' and '.join(self.units)}" * (role == "times" and bool(self.units))
            for role, columns in self.columns.items()
            if columns
        ]
        left_out = [f"times that found no partner ({available - used:,})"] * (used < available) + [
            f"{len(lines):,} line{'s' * (len(lines) > 1)} {reason} (line {_some(lines)})"
            for reason, lines in self.left_out.items()
        ]
        return [
            f"Read {self.rows:,} rows: {'; '.join(roles)}.",
            f"Compared {' with '.join(map(shown, classes))} on {used:,} of their {available:,} "
            f"times. Left out: {'; '.join(left_out) or 'nothing'}.",
            *self.remarks,
        ]

    def to_json(self, available: int, used: int) -> dict[str, Any]:
        return {
            "rows": self.rows,
            "columns": self.columns,
            "units": self.units,
            "unit_assumed": self.assumed is not None,
            "times_used": used,
            "times_unmatched": available - used,
            "lines_left_out": {reason: len(lines) for reason, lines in self.left_out.items()},
        }


def _some(items: list[str] | list[int]) -> str:
    more = f" and {len(items) - _MOST_SHOWN:,} more" * (len(items) > _MOST_SHOWN)
    return ", ".join(map(str, items[:_MOST_SHOWN])) + more
