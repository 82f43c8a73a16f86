"""C field functions as Python ones. They run in this process, so a crash ends it."""

import ctypes
import os
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .. import _checks as checks
from .. import toolchain
from ..errors import InvalidInput

_GUARD = b"\xa5" * 64


def load(library: str | os.PathLike[str]) -> ctypes.CDLL:
    """Open a shared library, or build a C file into one first."""
    path = Path(checks.path("library", library))
    try:
        if path.suffix == ".c":
            if not path.is_file():
                raise InvalidInput(f"there is no file {path}")
            path = toolchain.build([path])
        return ctypes.CDLL(str(path.resolve() if path.exists() else path))
    except InvalidInput:
        raise
    except (OSError, ValueError) as error:  # the second, if no file can have that name
        raise InvalidInput(f"cannot load the library: {error}") from None


def bind(
    library: ctypes.CDLL, symbol: str, memory: struct.Struct, *, may_fail: bool, overlap: bool
) -> Callable[..., Any]:
    """Wrap `void f(out, a[, b])`, or if it may fail, `int f(out, a)` that returns 0 then."""
    try:
        function = library[symbol]
    except (AttributeError, TypeError, ValueError):  # the last two, if C has no such string
        raise InvalidInput(f"the library has no symbol {symbol[:80]!r}") from None
    is_bytes = memory.format.endswith("s")

    def buffer(operand: Any) -> ctypes.Array[ctypes.c_char]:
        content = memory.pack(operand) if is_bytes else memory.pack(*operand)
        return ctypes.create_string_buffer(content + _GUARD)

    def run(operands: tuple[Any, ...], over: int | None) -> Any:
        inputs = [buffer(operand) for operand in operands]
        blank = ctypes.create_string_buffer(b"\xa5" * memory.size + _GUARD)
        out = blank if over is None else inputs[over]
        succeeded = function(out, *inputs)
        if out.raw[memory.size : -1] != _GUARD:
            raise AssertionError("it wrote past the end of its output")
        if may_fail and not succeeded:
            return None
        fields = memory.unpack_from(out.raw)
        return fields[0] if is_bytes else list(fields)

    def call(*operands: Any) -> Any:
        result = run(operands, None)
        for index in range(len(operands) if overlap else 0):
            if run(operands, index) != result:
                raise AssertionError(f"its result changes when the output is operand {'ab'[index]}")
        return result

    return call
