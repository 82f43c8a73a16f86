"""Turning p-code, the semantics that Ghidra's SLEIGH gives an instruction, into nodes.

P-code branches within an instruction, as for `cmov`, `csel` and Thumb's IT blocks. No CPU does, so
each such branch becomes a guard: a write under it is a select, and only a load, a store or a jump
under it reveals the condition.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import combinations
from typing import Any

import pypcode
from pypcode import OpCode

from .builder import Builder
from .ir import Check, NotUnderstood, Op

# Deals with an operation that SLEIGH only names, given its inputs and the size of its output.
Opaque = Callable[[Builder, str, list[int], int], int | None]
# One way to reach an operation: conditions, each with the truth value that it has.
_Path = frozenset[tuple[int, bool]]

_BINARY = {
    OpCode[name]: Op[name.partition("_")[2]]
    for name in (
        *("INT_XOR", "INT_AND", "INT_OR", "BOOL_XOR", "BOOL_AND", "BOOL_OR", "INT_ADD", "INT_SUB"),
        *("INT_LEFT", "INT_RIGHT", "INT_SRIGHT", "INT_EQUAL", "INT_LESS", "INT_SLESS", "INT_CARRY"),
        *("INT_SCARRY", "INT_SBORROW", "INT_MULT", "INT_DIV", "INT_SDIV", "INT_REM", "INT_SREM"),
    )
}
_DERIVED: dict[OpCode, Callable[..., int]] = {
    OpCode.COPY: lambda g, size, a: g.resize(a, size),
    OpCode.INT_ZEXT: lambda g, size, a: g.resize(a, size),
    OpCode.INT_SEXT: lambda g, size, a: g.resize(a, size, Op.SEXT),
    OpCode.INT_NEGATE: lambda g, size, a: g.invert(a),
    OpCode.BOOL_NEGATE: lambda g, size, a: g.negate(a),
    OpCode.INT_2COMP: lambda g, size, a: g.binary(Op.SUB, g.const(0, size), a),
    OpCode.INT_NOTEQUAL: lambda g, size, a, b: g.negate(g.binary(Op.EQUAL, a, b)),
    OpCode.INT_LESSEQUAL: lambda g, size, a, b: g.negate(g.binary(Op.LESS, b, a)),
    OpCode.INT_SLESSEQUAL: lambda g, size, a, b: g.negate(g.binary(Op.SLESS, b, a)),
    OpCode.SUBPIECE: lambda g, size, a, start: g.extract(a, g.constants[start], size),
    OpCode.PIECE: lambda g, size, high, low: g.join([low, high]),
    OpCode.POPCOUNT: lambda g, size, a: g.unary(Op.POPCOUNT, a, size),
    OpCode.LZCOUNT: lambda g, size, a: g.unary(Op.CLZ, a, size),
}
_FLOATS = frozenset(code for code in OpCode if code.name.startswith("FLOAT_"))
_FLOAT_TESTS = frozenset(
    OpCode[f"FLOAT_{name}"] for name in ("EQUAL", "NOTEQUAL", "LESS", "LESSEQUAL", "NAN")
)
_DIVISIONS = frozenset(
    OpCode[name]
    for name in ("INT_DIV", "INT_SDIV", "INT_REM", "INT_SREM", "FLOAT_DIV", "FLOAT_SQRT")
)
_PRODUCTS = frozenset((OpCode.INT_MULT, OpCode.FLOAT_MULT))
_TRANSFERS = frozenset(
    OpCode[name] for name in ("BRANCH", "CBRANCH", "BRANCHIND", "CALL", "CALLIND", "RETURN")
)
_ALWAYS: _Path = frozenset()
_MOST_PATHS = 64


def operations(builder: Builder, code: bytes, address: int) -> list[Any]:
    """Return the p-code of the instruction that fills `code`."""
    try:
        ops: list[Any] = builder.layout.context.translate(code, address, max_instructions=1).ops
    except (pypcode.BadDataError, pypcode.UnimplError, pypcode.LowlevelError):
        raise NotUnderstood from None
    if not ops or ops[0].inputs[0].size != len(code):
        raise NotUnderstood
    return ops


class Translation:
    """Applies the p-code of one instruction to a builder.

    `multiplies` says that a product in it is the multiplier's work, not the scaling of an index.
    """

    def __init__(self, builder: Builder, opaque: Opaque, *, multiplies: bool) -> None:
        self._g, self._opaque, self._multiplies = builder, opaque, multiplies
        self._outer = builder.guard
        self._paths = {_ALWAYS}
        self._arrivals: dict[int, set[_Path]] = {}  # by the number of the operation

    def apply(self, ops: Sequence[Any]) -> None:
        """`ops` starts with the instruction's IMARK."""
        g, mark = self._g, ops[0].inputs[0]
        g.temporaries.clear()
        for index in range(1, len(ops)):
            if index in self._arrivals:
                self._follow(self._paths | self._arrivals.pop(index))
            if not self._paths:
                continue
            op = ops[index]
            if (code := op.opcode) in _TRANSFERS:
                self._transfer(op, index, len(ops), mark.offset + mark.size)
            elif (value := self._value(code, op)) is not None:
                self._write(op.output, value)
        g.guard = self._outer

    def _value(self, code: OpCode, op: Any) -> int | None:
        g, inputs = self._g, op.inputs
        if code is OpCode.LOAD or code is OpCode.STORE:
            return self._access(op, *map(self._read, inputs[1:]))
        if code is OpCode.CALLOTHER:
            name, size = inputs[0].getUserDefinedOpName(), op.output.size if op.output else 0
            values = list(map(self._read, inputs[1:]))
            if self._multiplies:
                g.check(Check.MULTIPLICATION, *values)
            return self._opaque(g, name, values, size)
        values = list(map(self._read, inputs))
        if code in _DIVISIONS:
            g.check(Check.DIVISION, *values)
        elif self._multiplies and code in _PRODUCTS:
            g.check(Check.MULTIPLICATION, *values)
        if code in _BINARY:
            return g.binary(_BINARY[code], *values)
        if code in _DERIVED:
            return _DERIVED[code](g, op.output.size, *values)
        if code in _FLOATS:
            is_test, mode = code in _FLOAT_TESTS, g.layout.machine.rounding_mode
            values += [g.get(mode)] if mode else []
            return g.unknown_bit(values) if is_test else g.unknown(op.output.size, values)
        raise NotUnderstood

    def _access(self, op: Any, address: int, value: int | None = None) -> int | None:
        g = self._g
        if op.inputs[0].getSpaceFromConst().name == "ram":
            if value is None:
                return g.load(address, op.output.size)
            g.store(address, value)
        elif address not in g.constants:
            raise NotUnderstood
        elif value is None:  # ARM names a lane by a pointer into the registers.
            return g.read(g.registers, g.constants[address], op.output.size)
        else:
            g.write(g.registers, g.constants[address], value)
        return None

    def _read(self, place: Any) -> int:
        g, space = self._g, place.space.name
        if space == "const":
            return g.const(place.offset, place.size)
        if space == "ram":
            return g.load(self._word(place.offset), place.size)
        return g.read(g.temporaries if space == "unique" else g.registers, place.offset, place.size)

    def _write(self, place: Any, value: int) -> None:
        g, space = self._g, place.space.name
        value = g.resize(value, place.size)
        if space == "ram":
            g.store(self._word(place.offset), value)
        else:
            g.write(g.temporaries if space == "unique" else g.registers, place.offset, value)

    def _word(self, value: int) -> int:
        return self._g.const(value, self._g.layout.machine.word_bytes)

    def _transfer(self, op: Any, index: int, count: int, next_address: int) -> None:
        code, (place, *rest) = op.opcode, op.inputs
        taken, staying = self._paths, set[_Path]()
        if code is OpCode.CBRANCH:
            condition = self._read(rest[0])
            taken, staying = self._given(condition, True), self._given(condition, False)
        is_branch = code in (OpCode.BRANCH, OpCode.CBRANCH)
        if is_branch and place.space.name == "const":
            if place.offset >> (8 * place.size - 1) or not place.offset:
                raise NotUnderstood  # a loop
            self._arrivals.setdefault(index + place.offset, set()).update(taken)
        elif taken and not (is_branch and place.offset == next_address and index + 1 < count):
            self._follow(taken)
            is_direct = is_branch or code is OpCode.CALL
            target = self._word(place.offset) if is_direct else self._read(place)
            self._g.jump(target, is_call=code in (OpCode.CALL, OpCode.CALLIND))
        self._follow(staying)

    def _given(self, condition: int, truth: bool) -> set[_Path]:
        if (known := self._g.constants.get(condition)) is not None:
            return self._paths if bool(known) == truth else set()
        paths = (path for path in self._paths if (condition, not truth) not in path)
        return {path | {(condition, truth)} for path in paths}

    def _follow(self, paths: set[_Path]) -> None:
        """Go on under these paths. Two that part at one condition alone have met again."""
        g, paths = self._g, set(paths)
        if len(paths) > _MOST_PATHS:
            raise NotUnderstood
        while pair := next(filter(_meet, combinations(paths, 2)), None):
            paths = paths.difference(pair) | {pair[0] & pair[1]}
        self._paths = paths
        g.guard = g.const(0, 1)
        for path in sorted(map(sorted, paths)):
            literals = (condition if truth else g.negate(condition) for condition, truth in path)
            g.guard = g.binary(Op.OR, g.guard, reduce(g.both, literals, g.true))
        g.guard = g.both(g.guard, self._outer)


def _meet(pair: tuple[_Path, _Path]) -> bool:
    apart = pair[0] ^ pair[1]
    return len(apart) == 2 and len({condition for condition, _ in apart}) == 1
