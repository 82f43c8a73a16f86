"""What one instruction does, as a list of nodes with no branches among them.

Each node computes a value of up to 16 bytes from earlier nodes, or has an effect. For example,
`cmovne rax, [rsi]` is:

    0 GET ZF      1 GET RSI     2 LOAD 1     3 GET RAX     4 SELECT 0, 3, 2     5 PUT RAX, 4

csrc/auditor/proof/state.h mirrors the numbers of operations, and proof.h those of checks.
"""

import operator
from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Any, NamedTuple

from ...errors import Error

MAX_BYTES = 16
REGISTER_BYTES = 64  # GET and PUT name byte `n` of register `r` as r * REGISTER_BYTES + n


class NotUnderstood(Error):
    """The lifter cannot say what an instruction does. The message is the instruction."""


class Op(IntEnum):
    """Truth values are single bytes, 0 or 1. A shift by the whole width or more leaves no bit."""

    CONST = 0  # imm
    GET = auto()  # the register bytes at imm
    LOAD = auto()  # the bytes at address a, if b is true; imm is the Check that reveals b
    CHANCE = auto()  # a reading of the clock, or with imm = 1 random bits
    PLACED = auto()  # the address of the next instruction, or with imm = 1 the step's target
    UNKNOWN = auto()  # some function of a, b and c; if imm > 0, of each lane of imm bytes alone
    EXTRACT = auto()  # the bytes of a from imm on
    PIECE = auto()  # a, with b above it
    ZEXT = auto()
    SEXT = auto()
    SIGNS = auto()  # the top bit of each lane of imm bytes
    LEFT = auto()
    RIGHT = auto()
    SRIGHT = auto()
    SHUFFLE = auto()  # for each byte n of b: byte n of a, or zero if there is none
    SELECT = auto()  # b if a is true, else c
    XOR = auto()
    AND = auto()
    OR = auto()
    ADD = auto()
    SUB = auto()
    MULT = auto()
    DIV = auto()
    SDIV = auto()
    REM = auto()
    SREM = auto()
    EQUALS = auto()  # all ones in each lane of imm bytes in which a and b are equal
    EQUAL = auto()
    LESS = auto()
    SLESS = auto()
    CARRY = auto()  # of a + b
    SCARRY = auto()  # signed overflow of a + b
    SBORROW = auto()  # signed overflow of a - b
    POPCOUNT = auto()
    CLZ = auto()
    CTZ = auto()
    # The rest have no value.
    PUT = auto()  # a into the register bytes at imm
    STORE = auto()  # c at address a, if b is true; imm likewise
    CHECK = auto()  # if b is true, timing may reveal a, in the way that imm names
    JUMP = auto()  # to a, if b is true; imm = 1 for a call
    REQUEST = auto()  # a points at a request of <ctperf/declassify.h>


# What Python's operators compute as they are: on integers, and on a solver's bit vectors.
OPERATORS: dict[Op, Callable[[Any, Any], Any]] = {
    Op.XOR: operator.xor,
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MULT: operator.mul,
}


class Check(IntEnum):
    """How an instruction can reveal a value. Each LOAD, STORE and JUMP implies its own."""

    BRANCH = 0
    ADDRESS = auto()
    DIVISION = auto()
    OPERAND = auto()
    MULTIPLICATION = auto()
    SYSCALL = auto()


NONE = -1


class Node(NamedTuple):
    """`a`, `b` and `c` number earlier nodes.

    A node that is not exact has the right dependencies, but its value cannot be computed.
    """

    op: Op
    size: int
    a: int = NONE
    b: int = NONE
    c: int = NONE
    imm: int = 0
    is_exact: bool = True


@dataclass(frozen=True, eq=False)
class Lifted:
    """One instruction, or Thumb's IT with the instructions that it governs."""

    size: int
    nodes: tuple[Node, ...]

    @property
    def jumps(self) -> bool:
        return any(node.op is Op.JUMP for node in self.nodes)

    def registers(self, op: Op) -> frozenset[int]:
        """Return the numbers of those that it reads (GET) or writes (PUT)."""
        return frozenset(node.imm // REGISTER_BYTES for node in self.nodes if node.op is op)

    def without(self, dead: Collection[int]) -> "Lifted":
        """Return it with no write to these registers, and no node that nothing needs."""
        nodes, needed = self.nodes, [False] * (len(self.nodes) + 1)  # NONE marks the spare
        for index in range(len(nodes) - 1, -1, -1):
            op, _, a, b, c, imm, _ = nodes[index]
            is_dead = op is Op.PUT and imm // REGISTER_BYTES in dead
            if needed[index] or op is Op.LOAD or (op >= Op.PUT and not is_dead):
                needed[index] = needed[a] = needed[b] = needed[c] = True
        kept: list[Node] = []
        moved = [NONE] * len(needed)
        for index, (op, size, a, b, c, imm, is_exact) in enumerate(nodes):
            if needed[index]:
                moved[index] = len(kept)
                kept.append(Node(op, size, moved[a], moved[b], moved[c], imm, is_exact))
        return Lifted(self.size, tuple(kept))
