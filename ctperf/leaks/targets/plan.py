"""A native target flattened to numbered buffers and steps, which any driver can run.

To run one input: allocate the buffers, each aligned to 64 bytes, and fill them with their
contents; write the secret over the secret buffers; run the set-up in order; audit the call; run
the clean-up.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .arguments import Argument, Buffer, Call, Struct

_UNMAPPED = 64  # an address that is aligned, and is not null


class CallWord(NamedTuple):
    """A 64-bit constant, the address of a numbered buffer, or a numbered set-up step's result."""

    kind: Literal["int", "buffer", "result"]
    value: int


class Invoke(NamedTuple):
    """Call a function of the library with words, and keep the word that it returns."""

    symbol: str
    operands: tuple[CallWord, ...]


class Store(NamedTuple):
    """Write a word into a buffer."""

    buffer: int
    offset: int
    operand: CallWord


@dataclass(frozen=True)
class CallPlan:
    """Everything that happens for one input. Its secret is the secret buffers, joined in order."""

    buffers: tuple[Buffer, ...]
    setup: tuple[Invoke | Store, ...]
    call: Invoke
    cleanup: tuple[Invoke, ...]

    @property
    def has_setup_calls(self) -> bool:
        return any(isinstance(step, Invoke) for step in self.setup)

    @property
    def prepared(self) -> set[int]:
        """The numbers of the buffers that the set-up is given, or lays out."""
        operands = (
            operand
            for step in self.setup
            for operand in (
                step.operands
                if isinstance(step, Invoke)
                else (CallWord("buffer", step.buffer), step.operand)
            )
        )
        return {operand.value for operand in operands if operand.kind == "buffer"}

    def contents(self, secret: bytes) -> list[bytes]:
        """Return what each buffer holds for one input."""
        filled, used = [], 0
        for buffer in self.buffers:
            size = buffer.size if buffer.kind == "secret" else 0
            filled.append(secret[used : used + size] if size else buffer.content)
            used += size
        return filled

    def without(self, buffer: int) -> "CallPlan":
        """Return the plan with a pointer to unmapped memory in place of a buffer."""

        def replaced(operand: CallWord) -> CallWord:
            return CallWord("int", _UNMAPPED) if operand == ("buffer", buffer) else operand

        def changed(call: Invoke) -> Invoke:
            return Invoke(call.symbol, tuple(map(replaced, call.operands)))

        setup = tuple(
            changed(step)
            if isinstance(step, Invoke)
            else step._replace(operand=replaced(step.operand))
            for step in self.setup
        )
        return CallPlan(self.buffers, setup, changed(self.call), ())

    def set_up_twice(self) -> "CallPlan":
        """Return the plan with a second input, which is set up after the first but never used."""
        shifts = {"int": 0, "buffer": len(self.buffers), "result": len(self.setup)}

        def moved(operand: CallWord) -> CallWord:
            return CallWord(operand.kind, operand.value + shifts[operand.kind])

        again = tuple(
            Invoke(step.symbol, tuple(map(moved, step.operands)))
            if isinstance(step, Invoke)
            else Store(step.buffer + shifts["buffer"], step.offset, moved(step.operand))
            for step in self.setup
        )
        return CallPlan(2 * self.buffers, self.setup + again, self.call, ())


def flatten(
    call: Call, setup: Iterable[Call], cleanup: Iterable[Call], word_bytes: int
) -> CallPlan:
    """Order the work so that each buffer, structure and set-up call is made once, before use."""
    builder = _Builder(word_bytes)
    for step in setup:
        builder.operand(step)
    audited = builder.invoke(call)
    after = tuple(map(builder.invoke, cleanup))
    return CallPlan(tuple(builder.buffers), tuple(builder.steps), audited, after)


@dataclass
class _Builder:
    word_bytes: int
    buffers: list[Buffer] = field(default_factory=list)
    steps: list[Invoke | Store] = field(default_factory=list)
    made: dict[Buffer | Struct | Call, CallWord] = field(default_factory=dict)

    def invoke(self, call: Call) -> Invoke:
        return Invoke(call.symbol, tuple(map(self.operand, call.arguments)))

    def operand(self, argument: Argument) -> CallWord:
        if argument is None or isinstance(argument, int):
            return CallWord("int", (argument or 0) % (1 << 64))
        if isinstance(argument, bytes):
            # As with a string literal in C, a zero byte follows.
            return self._allocate(Buffer("public", argument + b"\0"))
        if argument not in self.made:
            self.made[argument] = self._make(argument)
        return self.made[argument]

    def _make(self, argument: Buffer | Struct | Call) -> CallWord:
        if isinstance(argument, Buffer):
            return self._allocate(argument)
        if isinstance(argument, Struct):
            return self._lay_out(argument)
        self.steps.append(self.invoke(argument))
        return CallWord("result", len(self.steps) - 1)

    def _allocate(self, buffer: Buffer) -> CallWord:
        self.buffers.append(buffer)
        return CallWord("buffer", len(self.buffers) - 1)

    def _lay_out(self, struct: Struct) -> CallWord:
        content, words = bytearray(), []
        for member in struct.fields:
            if isinstance(member, bytes):
                content += member
            else:
                content += bytes(-len(content) % self.word_bytes)
                words.append((len(content), self.operand(member)))
                content += bytes(self.word_bytes)
        address = self._allocate(Buffer("out", bytes(content)))
        self.steps += [Store(address.value, offset, word) for offset, word in words]
        return address
