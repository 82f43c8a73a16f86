"""The C types, prototypes and contract comments of word programs."""

from collections.abc import Callable, Sequence
from math import log2
from textwrap import wrap

from ...ir.contract import is_signed
from ...ir.program import Bounds, Kind, Parameter, Program


def word_type(bits: int, *, signed: bool = False) -> str:
    name = f"{'int' if signed else 'uint'}{bits}"
    return f"ctp_{name}" if bits == 128 else f"{name}_t"


def literal(value: int) -> str:
    """Return the C literal for a value from 0 to 2^128 - 1."""
    if value >> 64:
        return f"((ctp_uint128){value >> 64:#x} << 64 | {value % 2**64:#x})"
    return str(value) if (value < 1 << 20 and value & (value + 1)) or value < 10 else hex(value)


def record_type(name: str) -> str:
    """Return the C name of a record: AffineAddend becomes affine_addend."""
    return "".join(f"_{c.lower()}" if c.isupper() else c for c in name).lstrip("_")


def declare(name: str, kind: Kind, record: str, element: str, word: int, *, const: bool) -> str:
    """One C parameter. `element` is the name of the field element's struct."""
    if kind is Kind.BIT:
        return f"{word_type(word)} {name}"
    pointees = {Kind.ELEMENT: element, Kind.WIDE: f"{element}_wide", Kind.WORDS: word_type(word)}
    return f"{'const ' * const}{pointees.get(kind, record_type(record))} *{name}"


def prototype(program: Program, name: str, element: str) -> str:
    declared = (
        declare(p.name, p.kind, p.record, element, program.word, const=p is not program.result)
        for p in (program.result, *program.parameters)
    )
    return f"void {name}({', '.join(declared)})"


def places(parameter: Parameter) -> list[str]:
    """The C expression for each word of a parameter."""
    name = parameter.name
    patterns = {
        Kind.BIT: name,
        Kind.WORDS: name + "[{i}]",
        Kind.ELEMENT: name + "->v[{i}]",
        Kind.WIDE: name + "->v[{i}]",
        Kind.RECORD: name + "->{member}.v[{i}]",
    }
    return [
        patterns[parameter.kind].format(member=operand.name, i=i)
        for operand in parameter.operands
        for i in range(len(operand.words))
    ]


def comment(*paragraphs: str) -> str:
    # A strategy's name may be among them, and must neither end the comment nor open another.
    texts = (text.replace("*/", "* /").replace("/*", "/ *") for text in paragraphs)
    lines = [line for text in texts for line in wrap(text, 94, subsequent_indent="  ")]
    return "/* " + "\n * ".join(lines) + " */"


def contract(program: Program) -> list[str]:
    """The bounds that a single operation requires and ensures, in words."""
    required = "; ".join(f"{o.name}: {describe(o.bounds, _magnitude)}" for o in program.inputs)
    ensured = "; ".join(f"{o.name}: {describe(o.bounds, _magnitude)}" for o in program.outputs)
    return [f"Requires {required}.", f"Ensures {ensured}."]


def describe(bounds: Bounds, number: Callable[[int], str]) -> str:
    """Bounds in words, with each magnitude as `number` writes it."""

    def signed(value: int) -> str:
        return f"-({number(-value)})" if value < 0 else number(value)

    def listed(values: Sequence[int]) -> str:
        texts = [*map(signed, values)]
        return texts[0] if len(set(texts)) == 1 else f"({', '.join(texts)})"

    highs, value = listed([limb.high for limb in bounds.limbs]), bounds.value
    if not is_signed(bounds):
        return f"limbs up to {highs}, value up to {signed(value.high)}"
    return (
        f"limbs in two's complement from {listed([limb.low for limb in bounds.limbs])} to {highs}, "
        f"value from {signed(value.low)} to {signed(value.high)}"
    )


def _magnitude(value: int) -> str:
    if value < 256:
        return str(value)
    if not value & (value + 1):
        return f"2^{value.bit_length()} - 1"
    if not value & (value - 1):
        return f"2^{value.bit_length() - 1}"
    return f"about 2^{log2(value):.2f}"
