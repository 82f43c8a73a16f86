"""An instruction as each architecture's decoder hands it to its lifter."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple, Protocol

from ..instructions import Disassembler, Instruction


class Pattern(Protocol):
    """What some instructions have in common, whatever their addresses and those that they name."""

    def __hash__(self) -> int: ...

    def stand_ins(self) -> Iterator["Decoded"]:
        """Yield two such instructions, whose addresses have no byte in common."""


class Decoded(NamedTuple):
    """`detail` is the decoder's own object, and prints as the instruction."""

    address: int
    code: bytes
    detail: Any
    is_relocatable: bool = False  # it would mean the same at any address
    pattern: Pattern | None = None
    target: int = 0  # with a pattern, the address that it names


@cache
def _disassembler(instruction_set: str) -> Disassembler:
    return Disassembler(instruction_set)


def disassemble(instruction_set: str, code: bytes, address: int) -> Iterator[Instruction]:
    return _disassembler(instruction_set).read(code, address)


def with_code(instruction: Instruction, code: bytes, address: int, is_relocatable: bool) -> Decoded:
    """`code` starts at `address`."""
    own = code[instruction.address - address :][: instruction.size]
    return Decoded(instruction.address, own, instruction, is_relocatable)
