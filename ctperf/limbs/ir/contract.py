"""What each operation of a field must do: its operands, its result and its meaning. Trusted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from ..._checks import choice, instances, integer
from ...errors import InvalidInput
from .program import Bounds, Kind, Operand, Parameter, weighted_sum
from .words import Source

BIT = Bounds.below(2, [0])
LARGEST_FACTOR = 2**20 - 1  # of a small multiple
LAZY_OPERATIONS = ("dot", "square", "linear", "divide")  # see formulas/lazy.py

# The usual bounds of each operation's elements.
_OPERANDS = {
    "add_lazy": ("tight", "tight"),
    "sub_lazy": ("tight", "tight"),
    "select": ("tight", "tight"),
    "reduce": ("loose",),
    "mul": ("loose", "loose"),
    "sqr": ("loose",),
    "mul_small": ("loose",),
    "half": ("tight",),
    "from_words": (),
    "to_words": ("tight",),
}
# Those that every field must have, each with the factor that it is tried with.
REQUIRED = {name: LARGEST_FACTOR * (name == "mul_small") for name in _OPERANDS if name != "half"}


class InLanes:
    """Marks a field that holds four elements in vector lanes. It cannot be exported."""

    lanes = 4


class Layout(Protocol):
    """How a field holds its elements."""

    prime: int
    word: int
    offsets: tuple[int, ...]
    word_offsets: tuple[int, ...]
    bytes: int
    scale: int
    tight: Bounds
    loose: Bounds


@dataclass(frozen=True)
class Placeholder:
    """The name and layout of a parameter, before a program gives it words."""

    name: str
    kind: Kind
    offsets: tuple[int, ...]
    scale: int = 1

    def parameter(self, words: Sequence[Source], bounds: Bounds) -> Parameter:
        operand = Operand(self.name, tuple(words), self.offsets, bounds, self.scale)
        return Parameter(self.name, self.kind, (operand,))


@dataclass(frozen=True)
class Contract:
    """The inputs, output and meaning required of one operation.

    `promise` bounds the result. If it is None, the program states its own bounds, and the planner
    follows those.
    """

    name: str
    inputs: tuple[tuple[Placeholder, Bounds], ...]
    output: Placeholder
    promise: Bounds | None
    specification: Callable[..., Sequence[Any]]


def contract(
    field: Layout, operation: str, bounds: Sequence[Bounds], factor: int, *, in_lanes: bool
) -> Contract:
    """Return an operation's contract, for operands with these bounds or else the usual ones."""
    usual = [getattr(field, name) for name in _OPERANDS[choice("operation", operation, _OPERANDS)]]
    given, count = instances("bounds", bounds, Bounds) or usual, len(field.offsets)
    factor = small_factor(factor)
    if [len(each.limbs) for each in given] != [count] * len(usual):
        raise InvalidInput(f"{operation} takes {len(usual)} bounds of {count} limbs each")
    if any(is_empty(each, field.offsets) for each in given):
        raise InvalidInput(f"the bounds for {operation} are empty: no limbs have such a value")

    inputs = [(_element(field, name), each) for name, each in zip("ab", given, strict=False)]
    output = _element(field, "out")
    promise: Bounds | None = field.tight
    if operation.endswith("_lazy") or (in_lanes and operation in ("mul", "sqr", "mul_small")):
        promise = None
    elif operation == "select":
        inputs.append((Placeholder("bit", Kind.BIT, (0,)), BIT))
        promise = given[0] | given[1]
    elif operation == "from_words":
        every_integer = Bounds.below(1 << (8 * field.bytes), field.word_offsets)
        inputs.append((Placeholder("words", Kind.WORDS, field.word_offsets), every_integer))
    elif operation == "to_words":
        output = Placeholder("out", Kind.WORDS, field.word_offsets)
        promise = Bounds.below(field.prime, field.word_offsets)

    half = (field.prime + 1) // 2
    meanings: dict[str, Callable[..., Sequence[Any]]] = {
        "add_lazy": lambda x, y: [x + y],
        "sub_lazy": lambda x, y: [x - y],
        "select": lambda x, y, bit: [x + bit * (y - x)],
        "mul": lambda x, y: [x * y],
        "sqr": _square,
        "mul_small": lambda x: [x * factor],
        "half": lambda x: [x * half],
    }
    name = f"mul{factor}" if operation == "mul_small" else operation
    return Contract(name, tuple(inputs), output, promise, meanings.get(operation, _same))


def lazy_contract(
    field: Layout, operation: str, bounds: Sequence[Bounds], factors: Sequence[int]
) -> Contract:
    """Return the contract of one of LAZY_OPERATIONS.

    A wide value has twice the words of an element, and holds x * scale^2.
    """
    count = len(field.offsets)
    doubled = tuple(range(0, 2 * count * field.word, field.word))

    def place(name: str, limbs: int) -> Placeholder:
        wide = Placeholder(name, Kind.WIDE, doubled, field.scale**2)
        return _element(field, name) if limbs == count else wide

    def combination(*values: Any) -> list[Any]:
        return [sum(x * k for x, k in zip(values, factors, strict=True))]

    sizes = {len(each.limbs) for each in bounds}
    meaning: Callable[..., Sequence[Any]]
    if operation == "dot" and sizes == {count}:
        name, size, meaning = f"dot{len(bounds) // 2}x", 2 * count, _dot_product
    elif operation == "square" and sizes == {count}:
        name, size, meaning = "square", 2 * count, _square
    elif operation == "linear" and len(sizes) == 1:
        name = "linear" + "".join(f"_{k}".replace("-", "minus") for k in factors) + "x"
        size, meaning = sizes.pop(), combination
    elif operation == "divide" and sizes == {2 * count}:
        name, size, meaning = "divide", count, _same
    else:
        raise TypeError(f"{operation} was given a wide value for an element, or the reverse")
    inputs = ((place(chr(ord("a") + i), len(each.limbs)), each) for i, each in enumerate(bounds))
    return Contract(name, tuple(inputs), place("out", size), None, meaning)


def small_factor(factor: int) -> int:
    return integer("factor", factor, 0, 2**64 - 1)


def is_empty(bounds: Bounds, offsets: Sequence[int]) -> bool:
    """Return whether no element is within these bounds, which would make any proof vacuous."""
    reach, value = weighted_sum(bounds.limbs, offsets), bounds.value
    backwards = any(limb.low > limb.high for limb in bounds.limbs)
    return backwards or max(reach.low, value.low) > min(reach.high, value.high)


def is_signed(bounds: Bounds) -> bool:
    """Whether a limb may be negative. Then every limb is held in two's complement."""
    return any(limb.low < 0 for limb in bounds.limbs)


def _element(field: Layout, name: str) -> Placeholder:
    return Placeholder(name, Kind.ELEMENT, field.offsets, field.scale)


def _same(x: Any) -> list[Any]:
    return [x]


def _square(x: Any) -> list[Any]:
    return [x * x]


def _dot_product(*values: Any) -> list[Any]:
    return [sum(x * y for x, y in zip(values[::2], values[1::2], strict=True))]
