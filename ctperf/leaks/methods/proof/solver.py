"""Asking Z3 for inputs that change a value. It only proposes: a run of the real code decides."""

import operator
import time
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import z3

from ....toolchain.lifter.ir import OPERATORS, Op
from .follower import Follower
from .inputs import Byte, Input, Inputs

_MOST_TERMS = 4000  # in the slice of one value
_MOST_PRODUCT_BITS = 200_000  # the squares of their widths, summed: about the gates they take
_SECONDS = 4.0  # for one question
_RESOURCES = 5_000_000  # Z3's own count of steps, which does not depend on the machine's load
_INPUT = Op.GET

_SAME_SIZE: dict[Op, Callable[[Any, Any], Any]] = {
    **OPERATORS,
    Op.DIV: z3.UDiv,
    Op.SDIV: lambda a, b: z3.If(b == 0, ~b, a / b),
    Op.REM: z3.URem,
    Op.SREM: z3.SRem,
}
_SHIFTS = {Op.LEFT: operator.lshift, Op.RIGHT: z3.LShR, Op.SRIGHT: operator.rshift}
_TESTS: dict[int, Callable[[Any, Any], Any]] = {
    Op.EQUAL: operator.eq,
    Op.LESS: z3.ULT,
    Op.SLESS: operator.lt,
    Op.CARRY: lambda a, b: z3.ULT(a + b, a),
    Op.SCARRY: lambda a, b: ~(a ^ b) & (a ^ (a + b)) < 0,
    Op.SBORROW: lambda a, b: (a ^ b) & (a ^ (a - b)) < 0,
}


class Slices:
    """The terms of the latest run as formulas over its input.

    What has no formula, such as a table's entry or a round of AES, is a variable of its own.
    """

    def __init__(self, follower: Follower, inputs: Inputs, given: Input) -> None:
        self.size = 0  # terms read so far
        self._follower, self._state = follower, follower.prover.state
        self._inputs, self._given = inputs, given
        self._context = z3.Context()
        self._formulas: dict[int, Any] = {}
        self._bytes: dict[Byte, Any] = {}
        self._opaque: list[tuple[Any, int, bool]] = []  # each with its value, and its secrecy

    def value(self, number: int) -> int | None:
        term = self._state.term(number)
        return None if term is None else _wide(term["value"])

    def formula(self, root: int) -> Any:
        """Return None if the term is forgotten, or its slice is too large."""
        pending, terms = [root], dict[int, Any]()
        while pending:
            if (number := pending.pop()) not in self._formulas and number not in terms:
                term = terms[number] = self._state.term(number)
                self.size += 1
                if term is None or len(terms) > _MOST_TERMS:
                    return None
                if all(self._state.term(each) is not None for each in _operands(term)):
                    pending += _operands(term)
        products = (
            64 * int(t["size"]) ** 2 for t in terms.values() if Op.MULT <= t["op"] <= Op.SREM
        )
        if sum(products) > _MOST_PRODUCT_BITS:
            return None
        for number in sorted(terms):  # Operands are older than their users.
            self._formulas[number] = self._made(number, terms[number])
        return self._formulas[root]

    def held(self, numbers: Iterable[int]) -> list[Any]:
        """Return the conditions that these terms keep their values, where they have formulas."""
        pairs = ((self.formula(number), self.value(number)) for number in numbers)
        return [formula == value for formula, value in pairs if formula is not None]

    def other_input(self, conditions: list[Any]) -> Input | None:
        """Return one that meets the conditions, with the same secret if that can be."""
        pinned = [variable == value for variable, value, _ in self._opaque]
        for kept in (self._unchanged("secret"), self._unchanged("public")):
            if model := self._model([*conditions, *pinned, *kept]):
                return self._read(model, self._given, self._bytes)
        return None

    def pair(self, formula: Any, path: list[Any]) -> tuple[Input, Input] | bool:
        """Return two inputs on the path that differ in their secrets alone, and in the formula.

        Otherwise return whether there may be any.
        """
        twins = {at: self._twin(each) for at, each in self._bytes.items() if at.part == "secret"}
        swaps = [(self._bytes[at], twin) for at, twin in twins.items()]
        loose = [
            (variable, self._twin(variable)) for variable, _, is_secret in self._opaque if is_secret
        ]

        def differing(swapped: list[tuple[Any, Any]]) -> list[Any]:
            other, *other_path = (z3.substitute(each, *swapped) for each in (formula, *path))
            return [formula != other, *path, *other_path]

        pinned = [variable == value for variable, value, _ in self._opaque]
        for kept in (self._unchanged("secret") + self._unchanged("public"), []):
            if swaps and (model := self._model([*differing(swaps), *pinned, *kept])):
                first = self._read(model, self._given, self._bytes)
                return first, self._read(model, first, twins)
        return bool(self._check(differing(swaps + loose))[0] != z3.unsat)

    def _twin(self, variable: Any) -> Any:
        return z3.BitVec(f"other {variable}", variable.size(), self._context)

    def _unchanged(self, part: str) -> list[Any]:
        given = getattr(self._given, part)
        return [each == given[at.position] for at, each in self._bytes.items() if at.part == part]

    def _check(self, conditions: list[Any]) -> tuple[Any, Any]:
        """Return Z3's answer and the solver. All questions of a proof share a few seconds."""
        solver, started = z3.SolverFor("QF_BV", self._context), time.monotonic()
        if (seconds := min(self._follower.solver_seconds, _SECONDS)) <= 0:
            return z3.unknown, solver
        solver.set(rlimit=_RESOURCES, timeout=int(1000 * seconds) + 1, ctrl_c=False)
        solver.add(*conditions)
        answer = solver.check()
        self._follower.solver_seconds -= time.monotonic() - started
        self._follower.budget.tick()
        return answer, solver

    def _model(self, conditions: list[Any]) -> Any:
        answer, solver = self._check(conditions)
        return solver.model() if answer == z3.sat else None

    def _read(self, model: Any, base: Input, variables: dict[Byte, Any]) -> Input:
        parts = {"secret": bytearray(base.secret), "public": bytearray(base.public)}
        for (part, index), variable in variables.items():
            if (value := model[variable]) is not None:
                parts[part][index] = value.as_long()
        return Input(bytes(parts["secret"]), bytes(parts["public"]))

    def _made(self, number: int, term: Any) -> Any:
        op, bits, imm = Op(term["op"]), 8 * int(term["size"]), int(term["imm"])
        operands = [self._formulas.get(each) for each in _operands(term)]
        if op is Op.CONST:
            return z3.BitVecVal(_wide(term["value"]), bits, self._context)
        if op is _INPUT:
            byte = self._inputs.byte(imm)
            return self._bytes.setdefault(
                byte, z3.BitVec(f"{byte.part} {byte.position}", 8, self._context)
            )
        if operands and all(each is not None for each in operands):
            return _resized(_applied(op, imm, bits, *operands), bits)
        variable, varies = z3.BitVec(f"term {number}", bits, self._context), _wide(term["varies"])
        self._opaque.append((variable, _wide(term["value"]), bool(term["is_secret"])))
        return variable & varies | _wide(term["value"]) & ~varies


def _wide(halves: Any) -> int:
    return int(halves[0]) | int(halves[1]) << 64


def _operands(term: Any) -> list[int]:
    return [each for each in term["operands"].tolist() if each]


def _resized(value: Any, bits: int) -> Any:
    extra = bits - value.size()
    return (
        value
        if not extra
        else z3.ZeroExt(extra, value)
        if extra > 0
        else z3.Extract(bits - 1, 0, value)
    )


def _applied(op: Op, imm: int, bits: int, a: Any, b: Any = None, c: Any = None) -> Any:
    def constant(value: int) -> Any:
        return z3.BitVecVal(value, bits, a.ctx)

    if op in _SAME_SIZE:
        return _SAME_SIZE[op](a, _resized(b, a.size()))
    if op in _TESTS:
        return z3.If(_TESTS[op](a, _resized(b, a.size())), constant(1), constant(0))
    if op in _SHIFTS:
        width = max(a.size(), b.size())
        wide = z3.SignExt(width - a.size(), a) if op is Op.SRIGHT else _resized(a, width)
        return _SHIFTS[op](wide, _resized(b, width))
    if op is Op.EQUALS:
        lanes = (z3.Extract(n + 8 * imm - 1, n, a ^ b) for n in range(0, bits, 8 * imm))
        masks = [z3.If(lane == 0, ~(lane & 0), lane & 0) for lane in lanes]
        return reduce(lambda low, high: z3.Concat(high, low), masks)
    if op is Op.SELECT:
        return z3.If(a != 0, b, c)
    if op is Op.PIECE:
        return z3.Concat(b, a)
    if op in (Op.EXTRACT, Op.ZEXT, Op.SEXT):
        return z3.SignExt(bits - a.size(), a) if op is Op.SEXT else z3.LShR(a, 8 * imm)
    if op is Op.SHUFFLE:
        indices = (z3.ZeroExt(120, z3.Extract(n + 7, n, b)) for n in range(120, -1, -8))
        return z3.Concat(*(z3.Extract(7, 0, z3.LShR(a, 8 * index)) for index in indices))
    each_bit = [z3.Extract(n, n, a) for n in range(a.size())]
    if op is Op.SIGNS:
        return reduce(lambda low, high: z3.Concat(high, low), each_bit[8 * imm - 1 :: 8 * imm])
    if op is Op.POPCOUNT:
        return z3.Sum([_resized(bit, bits) for bit in each_bit])
    count = constant(a.size())
    for zeros, bit in reversed(list(enumerate(each_bit if op is Op.CTZ else each_bit[::-1]))):
        count = z3.If(bit == 1, constant(zeros), count)
    return count
