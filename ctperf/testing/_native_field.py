"""C field functions as Python ones."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from .. import _checks as checks
from .. import toolchain
from ..errors import InvalidInput, MissingTool
from ._field_contract import Operation
from ._field_forms import Form
from ._native_process import NativeProcess

_FILLER = b"\xa5"
_GUARD = _FILLER * 64
_DW_ATE_SIGNED = 5


@contextmanager
def bound(
    operations: list[Operation], library: str | os.PathLike[str], *, overlap: bool
) -> Iterator[list[Operation]]:
    """Yield the operations with the functions of a shared library or a C file for their names."""
    path = Path(checks.path("library", library))
    declaring = None
    if path.suffix == ".c":
        if not path.is_file():
            raise InvalidInput(f"there is no file {path}")
        source, path = path, toolchain.build([path], flags=("-O2", "-g"))
        if not toolchain.host.SYSTEM.uses_elf:
            declaring = _as_elf(source)
    name = str(path.resolve() if os.path.exists(path) else path)  # noqa: PTH110 (it never raises)
    with closing(NativeProcess(name, (each.function for each in operations))) as process:
        yield [
            replace(each, function=partial(_call, process, each, overlap))
            for each in as_declared(operations, declaring or path)
        ]


def _as_elf(source: Path) -> Path | None:
    """Return an object whose debug information can be read, if the source builds for Linux."""
    from ..toolchain.images import image_flags  # It loads pyelftools, which is slow to import.

    with suppress(toolchain.BuildError, MissingTool):
        compiler = toolchain.find_compiler(elf=True)
        flags = [*image_flags(compiler), "-gdwarf-4"]
        return toolchain.build(source, compiler=compiler, kind="object", flags=flags)
    return None


def as_declared(operations: list[Operation], library: Path) -> list[Operation]:
    """Make the limbs signed if results have no bound and the debug information says so.

    Nothing else can tell: a right signed subtraction and an unsigned one that underflows are the
    same machine code.
    """
    unbounded = [each for each in operations if not (each.result.largest or each.result.reduced)]
    if not unbounded or not library.is_file():
        return operations
    old = unbounded[0].result.adapter
    if old.signed or not (old.widths and old.memory):
        return operations
    has_room = max(old.widths) < 8 * old.memory.size // len(old.widths)
    if not (has_room and _writes_signed_words(library, unbounded[0].function)):
        return operations
    new = replace(old, signed=True, memory=struct.Struct(old.memory.format.lower()))

    def signed(form: Form) -> Form:
        return replace(form, adapter=new) if form.adapter is old else form

    return [
        replace(each, operands=tuple(map(signed, each.operands)), result=signed(each.result))
        for each in operations
    ]


def _writes_signed_words(library: Path, symbol: str) -> bool:
    """Follow the first parameter through pointers, arrays and structures to its integer type."""
    from elftools.elf.elffile import ELFFile

    from ..toolchain.binaries import is_elf

    if not is_elf(library):
        return False
    with library.open("rb") as file:
        elf: Any = ELFFile(file)
        units = elf.get_dwarf_info().iter_CUs() if elf.has_dwarf_info() else ()
        for entry in (each for unit in units for each in unit.get_top_DIE().iter_children()):
            name = entry.attributes.get("DW_AT_name")
            if entry.tag == "DW_TAG_subprogram" and name and name.value == symbol.encode():
                entry = next(entry.iter_children(), None)
                while entry and entry.tag != "DW_TAG_base_type":
                    if "DW_AT_type" in entry.attributes:
                        entry = entry.get_DIE_from_attribute("DW_AT_type")
                    else:
                        entry = next(entry.iter_children(), None)
                return bool(entry and entry.attributes["DW_AT_encoding"].value == _DW_ATE_SIGNED)
    return False


def _call(process: NativeProcess, operation: Operation, overlap: bool, *arguments: Any) -> Any:
    """Call `void f(out, a[, b])`, or `int sqrt(out, a)`, which returns 0 for a non-square."""
    out, forms = operation.result, operation.operands
    size = _memory(out).size * out.field.degree
    inputs = (_packed(form, each) for form, each in zip(forms, arguments, strict=False))
    buffers = [content + _GUARD for content in (_FILLER * size, *inputs)]

    def run(output: int) -> Any:
        order = (output, *range(1, len(buffers)))
        status, written = process.call(operation.function, buffers, order, operation.constants)
        if written[size:] != _GUARD:
            raise AssertionError("it wrote past the end of its output")
        return None if operation.name == "sqrt" and not status else _unpacked(out, written[:size])

    result = run(0)
    for index, form in enumerate(forms):
        if overlap and form.adapter is out.adapter and run(1 + index) != result:
            raise AssertionError(f"its result changes when the output is operand {'ab'[index]}")
    return result


def _memory(form: Form) -> struct.Struct:
    assert form.adapter.memory
    return form.adapter.memory


def _packed(form: Form, element: Any) -> bytes:
    parts = form.parts(element)
    return b"".join(_memory(form).pack(*c) if form.adapter.widths else c for c in parts)


def _unpacked(form: Form, data: bytes) -> Any:
    parts = [list(c) if form.adapter.widths else c[0] for c in _memory(form).iter_unpack(data)]
    return tuple(parts) if form.field.non_residue else parts[0]
