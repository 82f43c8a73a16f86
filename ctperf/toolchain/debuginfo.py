"""Reading DWARF: the source lines of an address, and the prototype of a function."""

import os
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, Literal, NamedTuple

from . import line_table

_ALIASES = (
    "DW_TAG_typedef",
    *(f"DW_TAG_{name}_type" for name in ("const", "volatile", "restrict", "atomic", "array")),
)
_POINTERS = ("DW_TAG_pointer_type", "DW_TAG_reference_type", "DW_TAG_rvalue_reference_type")
_FLOAT, _SIGNED, _UNSIGNED = 4, (5, 6), (2, 7, 8, 16)  # values of DW_AT_encoding
_ASSEMBLY = 0x8001  # DW_LANG_Mips_Assembler, whatever the CPU


class Place(NamedTuple):
    function: str | None
    file: str | None = None
    line: int | None = None


class Declared(NamedTuple):
    """The name and type of a parameter, or the type that a function returns."""

    name: str | None
    kind: Literal["void", "pointer", "integer", "float", "aggregate"]
    size: int = 0  # in bytes, except of a pointer
    is_signed: bool = False
    points_to_const: bool = False


class Prototype(NamedTuple):
    returns: Declared
    parameters: tuple[Declared, ...]


class DebugInfo:
    """Wraps pyelftools' DWARFInfo. A unit is parsed only when an address falls within it."""

    def __init__(self, dwarf: Any) -> None:
        units = (_Unit(dwarf, unit) for unit in dwarf.iter_CUs())
        self._spans = sorted(
            ((s, unit) for unit in units for s in unit.spans), key=lambda e: e[0].start
        )
        # Code that the linker dropped may leave spans that overlap others.
        self._reaches = list(accumulate((span.stop for span, _ in self._spans), max))

    def _units(self, address: int) -> "Iterator[_Unit]":
        index = bisect_right(self._spans, address, key=lambda each: each[0].start) - 1
        while index >= 0 and address < self._reaches[index]:
            span, unit = self._spans[index]
            if address in span:
                yield unit
            index -= 1

    def places(self, address: int) -> list[Place]:
        """Return the line of `address`, then the lines into which it was inlined, or nothing."""
        for unit in self._units(address):
            if places := unit.places(address):
                return places
        return []

    def line(self, address: int) -> tuple[str, int] | None:
        lines = (unit.line(address) for unit in self._units(address))
        return next(filter(None, lines), None)

    def prototype(self, function: str, address: int) -> Prototype | None:
        """Return the prototype of the external function at `address`, if it is recorded."""
        for unit in self._units(address):
            for entry in _members(unit.top):
                defines = _value(entry, "DW_AT_external") and not _value(entry, "DW_AT_declaration")
                if entry.tag == "DW_TAG_subprogram" and defines and _name(entry) == function:
                    # Assemblers record a function's name alone.
                    is_assembly = _value(unit.top, "DW_AT_language") == _ASSEMBLY
                    return None if is_assembly else _prototype(entry)
        return None


class _Unit:
    def __init__(self, dwarf: Any, unit: Any) -> None:
        self._dwarf, self._unit = dwarf, unit
        self.top = unit.get_top_DIE()
        self.spans = list(self._read_spans(self.top))
        self._scopes: dict[int, list[tuple[range, Any]]] = {}
        self._file = cache(self._read_file)

    def places(self, address: int) -> list[Place]:
        if (row := self._row(address)) is None:
            return []
        file, line = row
        places = []
        for scope in reversed(list(self._functions(self.top, address))):
            places.append(Place(_name(scope), self._file(file), line or None))
            file, line = _value(scope, "DW_AT_call_file"), _value(scope, "DW_AT_call_line")
        return places or [Place(None, self._file(file), line or None)]

    def line(self, address: int) -> tuple[str, int] | None:
        file, line = self._row(address) or (None, 0)
        return (name, line) if line and (name := self._file(file)) else None

    def _row(self, address: int) -> tuple[int, int] | None:
        starts, rows = self._rows
        index = bisect_right(starts, address) - 1
        return rows[index] if index >= 0 else None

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
        if parent.offset not in self._scopes:
            scopes = ((span, each) for each in _members(parent) for span in self._read_spans(each))
            self._scopes[parent.offset] = sorted(
                (scope for scope in scopes if scope[0]), key=lambda scope: scope[0].start
            )
        inner = self._scopes[parent.offset]
        index = bisect_right(inner, address, key=lambda scope: scope[0].start) - 1
        if index >= 0 and address in inner[index][0]:
            child = inner[index][1]
            if child.tag in ("DW_TAG_subprogram", "DW_TAG_inlined_subroutine"):
                yield child
            yield from self._functions(child, address)

    @cached_property
    def _program(self) -> Any:
        return self._dwarf.line_program_for_CU(self._unit)

    @cached_property
    def _rows(self) -> tuple[list[int], list[tuple[int, int] | None]]:
        """Sorted addresses, and the file and line from each on. None marks a gap."""
        rows: dict[int, tuple[int, int] | None] = {}
        latest = None
        for address, file, line in line_table.rows(self._program) if self._program else ():
            if file is None:
                rows.setdefault(address, None)
                latest = None
            else:
                # Line 0 is code merged from several lines; the one before it is the best guide.
                if line or latest is None:
                    latest = (file, line)
                rows[address] = latest
        starts = sorted(rows)
        return starts, [rows[start] for start in starts]

    def _read_file(self, number: int | None) -> str | None:
        if number is None:
            return None
        folders = list(self._program["include_directory"])
        if self._program["version"] < 5:  # Numbers start at 1, and folder 0 is the compiler's.
            number, folders = number - 1, [b"", *folders]
        entry = self._program["file_entry"][number]
        parts = (_value(self.top, "DW_AT_comp_dir") or b"", folders[entry.dir_index], entry.name)
        return os.path.normpath(Path(*map(os.fsdecode, parts)))


def _members(parent: Any) -> Iterator[Any]:
    for child in parent.iter_children():
        yield from _members(child) if child.tag == "DW_TAG_namespace" else [child]


def _prototype(function: Any) -> Prototype:
    declared = (each for each in function.iter_children() if each.tag == "DW_TAG_formal_parameter")
    return Prototype(_typed(function), tuple(map(_typed, declared)))


def _typed(entry: Any) -> Declared:
    name, types = _name(entry), list(_aliases(entry))
    if not types or ("DW_AT_type" not in types[-1].attributes and types[-1].tag in _ALIASES):
        return Declared(name, "void")
    final, size = types[-1], _value(types[-1], "DW_AT_byte_size") or 0
    if final.tag in _POINTERS:
        is_const = any(each.tag == "DW_TAG_const_type" for each in _aliases(final))
        return Declared(name, "pointer", points_to_const=is_const)
    if any(_name(each) in ("intptr_t", "uintptr_t") for each in types):
        return Declared(name, "pointer")
    encoding = _value(final, "DW_AT_encoding")
    if final.tag == "DW_TAG_enumeration_type" or encoding in (*_SIGNED, *_UNSIGNED):
        return Declared(name, "integer", size, is_signed=encoding not in _UNSIGNED)
    return Declared(name, "float" if encoding == _FLOAT else "aggregate", size)


def _aliases(entry: Any) -> Iterator[Any]:
    """Yield an entry's type, and each type that it merely renames, qualifies or repeats."""
    while "DW_AT_type" in entry.attributes:
        entry = entry.get_DIE_from_attribute("DW_AT_type")
        yield entry
        if entry.tag not in _ALIASES or _value(entry, "DW_AT_GNU_vector"):
            return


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
