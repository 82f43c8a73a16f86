"""Formulas: point formulas and addition chains, written once for every strategy.

A formula is an ordinary function on field elements, whose annotations give its C signature: `Fe`
for an element, `Bit` for a condition, and a NamedTuple of elements for a struct. It runs as it
is on integers or Sage elements. Run on symbols, it records its operations. A plain helper function
is inlined; another formula stays a call, which `repeat` turns into a fixed loop.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from inspect import signature
from typing import Annotated, Any, Generic, ParamSpec, TypeVar, cast, get_type_hints

from ...errors import InvalidInput
from ..ir.contract import LARGEST_FACTOR
from ..ir.program import Kind

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Shuffle:
    """Lane i of the result is lane order[i] of two elements laid end to end."""

    order: tuple[int, ...]


@dataclass(frozen=True)
class Node:
    """One recorded operation. `number` is a constant, a factor or a call's repeat count."""

    operation: str
    results: tuple[int, ...]
    sources: tuple[int, ...] = ()
    number: int = 0
    callee: Formula[..., Any] | None = None
    shuffle: Shuffle | None = None
    factors: tuple[int, ...] = ()  # of a linear combination


@dataclass
class FormulaBody:
    """The operations of a formula. Values are numbered slots, and the inputs come first."""

    nodes: list[Node] = field(default_factory=list)
    outputs: list[int] = field(default_factory=list)
    slots: int = 0

    def symbols(self, count: int) -> list[Fe]:
        self.slots += count
        return [Fe(self, slot) for slot in range(self.slots - count, self.slots)]

    def slot_of(self, value: Fe | int) -> int:
        return value.slot if isinstance(value, Fe) else self.record("constant", number=value).slot

    def record(
        self, operation: str, *sources: Fe | int, number: int = 0, factors: tuple[int, ...] = ()
    ) -> Fe:
        slots = tuple(map(self.slot_of, sources))
        (result,) = self.symbols(1)
        self.nodes.append(Node(operation, (result.slot,), slots, number, factors=factors))
        return result


class Half(int):
    """The constant (p + 1) / 2, marked so that a product by it uses the field's `half`."""


@dataclass(frozen=True, eq=False)
class Fe:
    """A symbolic field element, whose operators are recorded. As a parameter or result, it is
    tight.
    """

    recording: FormulaBody
    slot: int

    def __add__(self, other: Fe | int) -> Fe:
        return self.recording.record("add_lazy", self, other)

    __radd__ = __add__

    def __sub__(self, other: Fe | int) -> Fe:
        return self.recording.record("sub_lazy", self, other)

    def __rsub__(self, other: int) -> Fe:
        return self.recording.record("sub_lazy", other, self)

    def __neg__(self) -> Fe:
        return 0 - self

    def __mul__(self, other: Fe | int) -> Fe:
        if other is self:
            return self.recording.record("sqr", self)
        if isinstance(other, Half):
            return self.recording.record("half", self, number=other)
        if other == 2:
            return self + self
        if isinstance(other, int) and 0 < other <= LARGEST_FACTOR:
            return self.recording.record("mul_small", self, number=other)
        return self.recording.record("mul", self, other)

    __rmul__ = __mul__

    def __pow__(self, exponent: int) -> Fe:
        if exponent != 2:
            raise InvalidInput(f"a formula can square, but a power of {exponent} needs a chain")
        return self * self


# An element that is only ever multiplied, and so need not be reduced before it is stored.
Loose = Annotated[Fe, "loose"]
Bit = Annotated[Fe, "bit"]


def select(bit: Bit, if_clear: Fe, if_set: Fe) -> Fe:
    if isinstance(bit, Fe):
        return bit.recording.record("select", if_clear, if_set, bit)
    return if_clear + bit * (if_set - if_clear)


def shuffle(order: str, first: Fe, second: Fe | int | None = None) -> Fe:
    """Rearrange vector lanes. In `order`, abcd name the lanes of `first`, and ABCD of `second`."""
    recording = first.recording
    sources = (first.slot, recording.slot_of(first if second is None else second))
    (result,) = recording.symbols(1)
    moves = Shuffle(tuple(map("abcdABCD".index, order)))
    recording.nodes.append(Node("shuffle", (result.slot,), sources, shuffle=moves))
    return result


def constant(value: int) -> Fe:
    """Return an integer unchanged, typed as an element for the type checker."""
    return cast(Fe, value)


@dataclass(frozen=True)
class Port:
    """A parameter or the result of a formula. `loose` says, by member, which may be loose.
    The members of a nested record have dotted names."""

    name: str
    kind: Kind
    loose: dict[str, bool]
    record: Any = None
    members: tuple[Port, ...] = ()

    @staticmethod
    def of(name: str, annotation: Any) -> Port:
        if annotation == Bit:
            return Port(name, Kind.BIT, {name: False})
        if annotation in (Fe, Loose):
            return Port(name, Kind.ELEMENT, {name: annotation == Loose})
        if not hasattr(annotation, "_fields"):
            raise TypeError(f"{name} must be annotated as Fe, Loose, Bit or a NamedTuple of them")
        hints = get_type_hints(annotation, include_extras=True)
        members = tuple(Port.of(*hint) for hint in hints.items())
        loose = {
            f"{member.name}.{inner}" if member.record else inner: is_loose
            for member in members
            for inner, is_loose in member.loose.items()
        }
        return Port(name, Kind.RECORD, loose, annotation, members)

    def pack(self, values: Iterator[Any]) -> Any:
        return self.record(*(m.pack(values) for m in self.members)) if self.record else next(values)

    def unpack(self, value: Any) -> list[Any]:
        if not self.record:
            return [value]
        return [x for m, part in zip(self.members, value, strict=True) for x in m.unpack(part)]


class Formula(Generic[P, R]):
    """A function on field elements that can be recorded, planned and emitted. It is a decorator."""

    def __init__(self, function: Callable[P, R], name: str = "") -> None:
        self.function: Callable[..., R] = function
        self.name = name or function.__name__
        self.summary = (function.__doc__ or "").strip().partition("\n")[0]
        hints = get_type_hints(function, include_extras=True)
        self.result = Port.of("out", hints.pop("return"))
        self.parameters = [Port.of(*hint) for hint in hints.items()]
        self.arity = sum(len(port.loose) for port in self.parameters)

    def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> R:
        return self._call(signature(self.function).bind(*arguments, **keywords).args, times=1)

    def repeat(self, times: int, argument: R) -> R:
        """Apply a formula of one argument to its own result."""
        return self._call([argument], times) if times else argument

    def evaluate(self, *values: Any) -> list[Any]:
        """Run on a flat list of elements, and return one."""
        remaining = iter(values)
        return self.result.unpack(
            self.function(*(port.pack(remaining) for port in self.parameters))
        )

    @cached_property
    def recording(self) -> FormulaBody:
        recording = FormulaBody()
        inputs = recording.symbols(self.arity)
        recording.outputs = [recording.slot_of(value) for value in self.evaluate(*inputs)]
        return recording

    def _call(self, arguments: Sequence[Any], times: int) -> R:
        pairs = zip(self.parameters, arguments, strict=True)
        values = [value for port, argument in pairs for value in port.unpack(argument)]
        recording = next((value.recording for value in values if isinstance(value, Fe)), None)
        if recording is None:
            for _ in range(times):
                values = self.evaluate(*values)
        else:
            sources = tuple(map(recording.slot_of, values))
            values = recording.symbols(len(self.result.loose))
            results = tuple(value.slot for value in values)
            recording.nodes.append(Node("call", results, sources, times, self))
        return cast(R, self.result.pack(iter(values)))
