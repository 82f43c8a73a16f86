"""What DWARF records: the source lines of an address, and the parameters of a function."""

import os
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

_ALIASES = ("DW_TAG_typedef", "DW_TAG_const_type", "DW_TAG_volatile_type", "DW_TAG_restrict_type")
_INTEGER_ENCODINGS = (2, 5, 6, 7, 8)  # DW_ATE_boolean, and signed or unsigned int or char


class Place(NamedTuple):
    function: str | None
    file: str | None = None
    line: int | None = None


class Parameter(NamedTuple):
    name: str | None
    kind: Literal["pointer", "integer", "other"]
    size: int = 0  # of an integer, in bytes


class DebugInfo:
    """Wraps pyelftools' DWARFInfo. A unit is parsed only when an address falls within it."""

    def __init__(self, dwarf: Any) -> None:
        self._units = [_Unit(dwarf, unit) for unit in dwarf.iter_CUs()]

    def places(self, address: int) -> list[Place]:
        """Return the line of `address`, then the lines into which it was inlined, or nothing."""
        for unit in self._units:
            if unit.holds(unit.top, address) and (places := unit.places(address)):
                return places
        return []

    def parameters(self, function: str) -> list[Parameter]:
        """Return those of an external function, or nothing if they are not recorded."""
        for unit in self._units:
            for entry in unit.top.iter_children():
                defines = _value(entry, "DW_AT_external") and not _value(entry, "DW_AT_declaration")
                if entry.tag == "DW_TAG_subprogram" and defines and _name(entry) == function:
                    return _parameters(entry)
        return []


class _Unit:
    def __init__(self, dwarf: Any, unit: Any) -> None:
        self._dwarf, self._unit = dwarf, unit
        self.top = unit.get_top_DIE()
        self._spans: dict[int, list[range]] = {}

    def places(self, address: int) -> list[Place]:
        starts, rows = self._rows
        index = bisect_right(starts, address) - 1
        if index < 0 or (row := rows[index]) is None:
            return []
        file, line = row
        places = []
        for scope in reversed(list(self._functions(self.top, address))):
            places.append(Place(_name(scope), self._file(file), line or None))
            file, line = _value(scope, "DW_AT_call_file"), _value(scope, "DW_AT_call_line")
        return places or [Place(None, self._file(file), line or None)]

    def holds(self, entry: Any, address: int) -> bool:
        if entry.offset not in self._spans:
            self._spans[entry.offset] = list(self._read_spans(entry))
        return any(address in span for span in self._spans[entry.offset])

    def _read_spans(self, entry: Any) -> Iterator[range]:
        if high := entry.attributes.get("DW_AT_high_pc"):
            low = _value(entry, "DW_AT_low_pc")
            yield range(low, high.value + (0 if high.form.startswith("DW_FORM_addr") else low))
        elif (offset := _value(entry, "DW_AT_ranges")) is not None:
            base = _value(self.top, "DW_AT_low_pc") or 0
            for item in self._dwarf.range_lists().get_range_list_at_offset(offset, cu=self._unit):
                if hasattr(item, "base_address"):
                    base = item.base_address
                else:
                    start = 0 if item.is_absolute else base
                    yield range(start + item.begin_offset, start + item.end_offset)

    def _functions(self, parent: Any, address: int) -> Iterator[Any]:
        """Yield the function that holds `address`, then each one inlined there."""
        for child in parent.iter_children():
            if child.tag == "DW_TAG_namespace":
                yield from self._functions(child, address)
            elif self.holds(child, address):
                if child.tag in ("DW_TAG_subprogram", "DW_TAG_inlined_subroutine"):
                    yield child
                yield from self._functions(child, address)
                return

    @cached_property
    def _program(self) -> Any:
        return self._dwarf.line_program_for_CU(self._unit)

    @cached_property
    def _rows(self) -> tuple[list[int], list[tuple[int, int] | None]]:
        """Sorted addresses, and the file and line from each on. None marks a gap."""
        rows: dict[int, tuple[int, int] | None] = {}
        latest = None
        for entry in self._program.get_entries() if self._program else ():
            if (state := entry.state) is None:
                continue
            if state.end_sequence:
                rows.setdefault(state.address, None)
                latest = None
            else:
                # Line 0 is code merged from several lines; the one before it is the best guide.
                if state.line or latest is None:
                    latest = (state.file, state.line)
                rows[state.address] = latest
        starts = sorted(rows)
        return starts, [rows[start] for start in starts]

    def _file(self, number: int | None) -> str | None:
        if number is None:
            return None
        folders = list(self._program["include_directory"])
        if self._program["version"] < 5:  # Numbers start at 1, and folder 0 is the compiler's.
            number, folders = number - 1, [b"", *folders]
        entry = self._program["file_entry"][number]
        parts = (_value(self.top, "DW_AT_comp_dir") or b"", folders[entry.dir_index], entry.name)
        return os.path.normpath(Path(*map(os.fsdecode, parts)))


def _parameters(function: Any) -> list[Parameter]:
    declared = (each for each in function.iter_children() if each.tag == "DW_TAG_formal_parameter")
    # A structure may be returned through a pointer that comes before all the rest.
    hidden = "DW_AT_type" in function.attributes and _typed(function).kind == "other"
    return [Parameter(None, "other")] * hidden + list(map(_typed, declared))


def _typed(entry: Any) -> Parameter:
    name = _name(entry)
    while "DW_AT_type" in entry.attributes:
        entry = entry.get_DIE_from_attribute("DW_AT_type")
        if entry.tag == "DW_TAG_pointer_type" or _name(entry) in ("intptr_t", "uintptr_t"):
            return Parameter(name, "pointer")
        if entry.tag not in _ALIASES:
            break
    is_enum = entry.tag == "DW_TAG_enumeration_type"
    if is_enum or _value(entry, "DW_AT_encoding") in _INTEGER_ENCODINGS:
        return Parameter(name, "integer", _value(entry, "DW_AT_byte_size"))
    return Parameter(name, "other")


def _value(entry: Any, attribute: str) -> Any:
    found = entry.attributes.get(attribute)
    return found.value if found else None


def _name(entry: Any) -> str | None:
    if name := _value(entry, "DW_AT_name"):
        return os.fsdecode(name)
    for link in ("DW_AT_abstract_origin", "DW_AT_specification"):
        if link in entry.attributes:
            return _name(entry.get_DIE_from_attribute(link))
    return None
