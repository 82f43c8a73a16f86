"""Counting the instructions and the stack that an emulated call uses."""

import ctypes
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from .builds import build, write_sources
from .emulator import Emulator

_PAINT = b"\xa7"
# In C, since entering Python for each instruction would be a hundred times slower.
_HOOK = """#include <stdint.h>
void count(void *engine, uint64_t address, uint32_t size, uint64_t *total) { ++*total; }
"""


class Usage(NamedTuple):
    result: int
    instructions: int
    stack: bytes
    """The stack's contents after the call, from the lowest byte that it wrote."""

    @property
    def stack_bytes(self) -> int:
        return len(self.stack)


class Meter:
    def __init__(self, cpu: Emulator) -> None:
        self.cpu = cpu
        self._total = ctypes.c_uint64()
        cpu.add_hook("code", _hooks().count, self._total)

    def call(self, symbol: str, arguments: Sequence[int]) -> Usage:
        """Call a function as `Emulator.call` does, and return what it used."""
        stack = self.cpu.free_stack
        self.cpu.engine.mem_write(stack.start, _PAINT * len(stack))
        self._total.value = 0
        result = self.cpu.call(symbol, arguments)
        used = self.cpu.read(stack.start, len(stack)).lstrip(_PAINT)
        return Usage(result, self._total.value, used)


@cache
def _hooks() -> ctypes.CDLL:
    return ctypes.CDLL(str(build(write_sources({"count.c": _HOOK}) / "count.c")))
