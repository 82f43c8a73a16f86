"""The description of an ARM instruction set, and the data that the passes hand to one another."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ...ir.words import Source, Word
from ..narrowing import Rewriter

if TYPE_CHECKING:
    from .selection import Selection


class ArmInstruction(NamedTuple):
    """One instruction on values, before register allocation.

    In `text`, {0}, {1} and so on stand for the registers of `writes` and then of `reads`.
    """

    text: str
    writes: tuple[Word, ...]
    reads: tuple[Source, ...]
    accumulates: bool = False  # each write replaces the read of the same index, in its register


class Body(NamedTuple):
    lines: list[str]
    saved: list[str]  # the caller's registers that it uses
    frame_bytes: int
    from_stack: list[str]  # where to load the arguments that came on the stack


@dataclass(frozen=True)
class InstructionSet:
    bits: int
    volatile: tuple[str, ...]  # the arguments first
    preserved: tuple[str, ...]
    arguments: int  # how many come in registers
    zero: str | None  # a register that always reads as 0
    pair_mnemonics: tuple[str, str]  # to load and to store two words
    pair_reach: int  # their largest offset
    reach: int  # that of one word
    multiplies_early: bool  # whether there are registers for all the products of a chain
    directives: tuple[str, ...]
    rewriter: type[Rewriter]
    selection: type[Selection]
    constant: Callable[[str, int], list[str]]  # puts one in a register, and keeps the flags
    framed: Callable[[Body], list[str]]
