"""Holding a target against the prototypes that its compiler recorded.

That catches slips which would come out clean, and tells where the ABI puts each argument.
"""

from dataclasses import replace
from difflib import get_close_matches

from ...errors import InvalidInput
from ...toolchain.binaries import Binary
from ...toolchain.debuginfo import Declared, Prototype
from .plan import CallPlan, CallWord, Invoke

_WRAPPER = "audit a wrapper that takes pointers and integers"

# The largest structure that a function returns in registers. For any larger one, the caller passes
# a buffer before the arguments. AArch64 has a register for that, which no argument can reach.
_RETURNED_IN_REGISTERS = {"i386": -1, "armv7": 4, "riscv32": 8}


def check_exported(symbol: str, binary: Binary, owner: str) -> None:
    """Refuse a static function called `select`, for which the loader would find the C library's."""
    if symbol not in binary.exports:
        advice = (
            "if it is static or hidden, audit its caller, or a wrapper in a file that #includes "
            "its source"
        )
        for close in get_close_matches(symbol, binary.exports, 1, cutoff=0.8):
            advice = f"did you mean {close}? Or {advice}"
        raise InvalidInput(f"{owner} exports no function {symbol!r}; {advice}")


def lay_out(plan: CallPlan, binary: Binary) -> CallPlan:
    """Return the plan with the operands of each call as the machine words that it expects.

    Raises:
        InvalidInput: an argument does not suit its parameter.
    """
    outputs = {number for number, buffer in enumerate(plan.buffers) if buffer.kind == "out"}

    def laid_out(call: Invoke, blank: set[int]) -> Invoke:
        return Invoke(call.symbol, tuple(_words(call, binary, blank)))

    return replace(
        plan,
        setup=tuple(
            laid_out(step, set()) if isinstance(step, Invoke) else step for step in plan.setup
        ),
        call=laid_out(plan.call, outputs - plan.prepared),
        cleanup=tuple(laid_out(step, set()) for step in plan.cleanup),
    )


def returned_value(word: int, prototype: Prototype | None) -> int | None:
    """Return the integer that a function left in its result's 64 bits, if it returns one."""
    if prototype is None:
        # An int fills only the lower half, and leaves zeros or copies of its sign above.
        return _extended(word, 4 if word < 1 << 32 else 8, is_signed=True)
    if prototype.returns.kind == "pointer":
        return word
    if prototype.returns.kind == "integer" and prototype.returns.size <= 8:
        return _extended(word, prototype.returns.size, is_signed=prototype.returns.is_signed)
    return None


def _words(call: Invoke, binary: Binary, blank: set[int]) -> list[CallWord]:
    """`blank` numbers the buffers that were given as outputs, and hold nothing yet."""
    prototype = binary.prototype(call.symbol)
    parameters = _parameters(call.symbol, prototype, binary) if prototype else []
    words: list[CallWord] = []
    for index in range(max(len(parameters), len(call.operands))):
        parameter = parameters[index] if index < len(parameters) else Declared(None, "pointer")
        subject = f"parameter {index + 1} of {call.symbol}"
        subject += f" ({parameter.name})" if parameter.name else ""
        if parameter.kind in ("float", "aggregate") or parameter.size > 8:
            raise InvalidInput(f"{subject} is neither a pointer nor a plain integer; {_WRAPPER}")
        if index == len(call.operands):
            raise InvalidInput(f"{subject} has no argument")
        operand = call.operands[index]
        # A buffer that is passed twice is worked on in place.
        is_blank = operand.value in blank and call.operands.count(operand) == 1
        if fault := _fault(operand, parameter, binary.word_bytes, is_blank):
            raise InvalidInput(f"{subject} {fault}")
        if parameter.size > binary.word_bytes and binary.arch == "armv7" and len(words) % 2:
            words.append(CallWord("int", 0))  # A pair starts at an even register, or stack slot.
        words += _split(operand, parameter, binary) if operand.kind == "int" else [operand]
    return words


def _parameters(function: str, prototype: Prototype, binary: Binary) -> list[Declared]:
    returns = prototype.returns
    if returns.kind != "aggregate" or returns.size <= _RETURNED_IN_REGISTERS.get(binary.arch, 16):
        return list(prototype.parameters)
    if binary.arch == "aarch64":
        raise InvalidInput(f"{function} returns a large structure; {_WRAPPER}")
    return [Declared("the structure that it returns", "pointer"), *prototype.parameters]


def _fault(operand: CallWord, parameter: Declared, word_bytes: int, is_blank: bool) -> str | None:
    size = parameter.size or word_bytes
    if operand.kind == "int":
        fits = operand.value >> (8 * size) == 0 or -operand.value % 2**64 <= 1 << (8 * size - 1)
        return None if fits else f"has {8 * size} bits, which cannot hold its argument"
    if operand.kind == "result":
        return None if size <= word_bytes else f"is wider than a call's result; {_WRAPPER}"
    if parameter.kind == "integer":
        return (
            "is an integer, but its argument is a pointer; give int:V, or for a secret integer, "
            "audit a wrapper that reads it from a pointer"
        )
    if parameter.points_to_const and is_blank:
        return (
            "points to const, so it is no output; check the order of the arguments, or give "
            "public:N for an input of zeros"
        )
    return None


def _split(operand: CallWord, parameter: Declared, binary: Binary) -> list[CallWord]:
    size, bits = parameter.size or binary.word_bytes, 8 * binary.word_bytes
    # RISC-V keeps every 32-bit integer sign-extended, even an unsigned one.
    is_signed = parameter.is_signed or (size, binary.arch) == (4, "riscv64")
    value = _extended(operand.value, size, is_signed=is_signed)
    return [CallWord("int", (value >> shift) % (1 << bits)) for shift in range(0, 8 * size, bits)]


def _extended(value: int, size: int, *, is_signed: bool) -> int:
    return int.from_bytes(value.to_bytes(8, "little")[:size], "little", signed=is_signed)
