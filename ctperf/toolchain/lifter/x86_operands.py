"""The operands of an x86 instruction as iced decodes them, read from and written to a builder.

A value is a list of nodes, lowest first. Each is 16 bytes, unless the whole value is shorter.
"""

from typing import Any

from iced_x86 import EncodingKind, MemorySizeExt, Mnemonic, OpKind, Register, RegisterExt

from .builder import Builder
from .ir import MAX_BYTES, REGISTER_BYTES, Check, NotUnderstood, Op

Value = list[int]

MNEMONICS = {number: name.lower() for name, number in vars(Mnemonic).items() if name.isupper()}

_REGISTERS = {number: name for name, number in vars(Register).items() if name.isupper()}


def sleigh_name(register: int) -> str:
    name: str = _REGISTERS[register]
    return name.replace("L", "B") if name[0] == "R" and name[-1] == "L" else name


def is_vector(register: int) -> bool:
    return bool(RegisterExt.is_vector_register(register))


class Operands:
    """Operand 0 is the destination. An AVX-512 mask is applied by `write`."""

    def __init__(self, builder: Builder, instruction: Any) -> None:
        self.g, self.instruction = builder, instruction
        self.name: str = MNEMONICS[instruction.mnemonic]
        self.is_legacy: bool = instruction.encoding == EncodingKind.LEGACY
        kinds = [instruction.op_kind(n) for n in range(instruction.op_count)]
        self.imm: int | None = instruction.immediate8 if OpKind.IMMEDIATE8 in kinds else None
        self.count = len(kinds) - (self.imm is not None)
        self.memory = kinds.index(OpKind.MEMORY) if OpKind.MEMORY in kinds else None
        if sum(kind == OpKind.REGISTER for kind in kinds) + (self.memory is not None) < self.count:
            raise NotUnderstood
        # In bytes, of what the last operand is if it is memory. This holds for a register too.
        self.span: int = MemorySizeExt.size(instruction.memory_size)
        self.is_masked: bool = instruction.has_op_mask

    def register(self, number: int) -> int:
        return Register.NONE if number == self.memory else int(self.instruction.op_register(number))

    def size(self, number: int) -> int:
        if number != self.memory:
            return int(RegisterExt.size(self.register(number)))
        return self.size(number - 1) if self.instruction.is_broadcast else self.span

    def sources(self) -> list[Value]:
        """Return the operands that a VEX form would have. An SSE form's first is its target."""
        return [self.read(n) for n in range(0 if self.is_legacy else 1, self.count)]

    def last(self) -> Value:
        return self.read(self.count - 1)

    def read(self, number: int) -> Value:
        if number != self.memory:
            return self.read_register(self.register(number))
        g, address, is_exact = self.g, self.address(), not self.is_masked
        if self.instruction.is_broadcast:
            element = g.load(address, self.span, is_exact=is_exact)
            return self.joined([element] * (self.size(number) // self.span))
        return [
            g.load(g.with_constant(Op.ADD, address, start), size, is_exact=is_exact)
            for start, size in _chunks(self.span)
        ]

    def read_register(self, register: int) -> Value:
        name = sleigh_name(register)
        if name not in self.g.layout.named:
            raise NotUnderstood
        return [self.g.get_part(name, *each) for each in _chunks(RegisterExt.size(register))]

    def write(self, value: Value, lane: int = 0) -> None:
        """`lane` is the size of the elements that a mask selects, if the value is a vector."""
        g, value = self.g, self.masked(value, lane)
        if self.memory != 0:
            self.write_register(self.register(0), value)
            return
        address = self.address()
        for number, part in enumerate(value):
            g.store(g.with_constant(Op.ADD, address, MAX_BYTES * number), part)

    def write_register(self, register: int, value: Value) -> None:
        """Clear the rest of the register, as all but SSE and 8- and 16-bit writes do."""
        g, name, size = self.g, sleigh_name(register), RegisterExt.size(register)
        if size == 4:
            size = g.layout.machine.word_bytes
        elif is_vector(register) and not self.is_legacy:
            size = REGISTER_BYTES
        for number, (start, part) in enumerate(_chunks(size)):
            g.put(
                name, g.resize(value[number] if number < len(value) else g.const(0, 1), part), start
            )

    def address(self, index: int | None = None) -> int:
        """`index` stands for a gather's index register."""
        g, instruction = self.g, self.instruction
        word = g.layout.machine.word_bytes
        total = g.const(instruction.memory_displacement, word)
        base, scale = instruction.memory_base, instruction.memory_index_scale
        if index is None and instruction.memory_index:
            index = self._address_register(instruction.memory_index)
        if base not in (Register.NONE, Register.RIP):
            total = g.binary(Op.ADD, self._address_register(base), total)
        if index is not None:
            scaled = g.with_constant(Op.MULT, g.resize(index, word, Op.SEXT), scale)
            total = g.binary(Op.ADD, total, scaled)
        if instruction.memory_segment in (Register.FS, Register.GS):
            total = g.binary(
                Op.ADD, g.get(f"{_REGISTERS[instruction.memory_segment]}_OFFSET"), total
            )
        return total

    def _address_register(self, register: int) -> int:
        if RegisterExt.size(register) != self.g.layout.machine.word_bytes:
            raise NotUnderstood
        return self.read_register(register)[0]

    def elements(self, value: Value, lane: int) -> list[int]:
        return [element for part in value for element in self.g.split(part, lane)]

    def joined(self, elements: list[int]) -> Value:
        step = MAX_BYTES // self.g.size(elements[0])
        return [self.g.join(elements[n : n + step]) for n in range(0, len(elements), step)]

    def mask(self, count: int) -> int:
        """Return the AVX-512 mask's bits for that many elements."""
        return self.g.with_constant(
            Op.AND, self.read_register(self.instruction.op_mask)[0], 2**count - 1
        )

    def masked(self, value: Value, lane: int) -> Value:
        """Return it with zeros, or the target's old elements, where the AVX-512 mask is clear."""
        if not self.is_masked:
            return value
        new = self.elements(value, lane)
        if self.instruction.zeroing_masking or RegisterExt.is_k(self.register(0)):
            old = [self.g.const(0, lane)] * len(new)
        else:
            old = self.elements(self.read(0), lane)
        return self.blend(self.mask(len(new)), new, old)

    def blend(self, mask: int, new: list[int], old: list[int]) -> Value:
        pairs = enumerate(zip(new, old, strict=False))
        return self.joined([self.g.select(self.g.bit(mask, n), *pair) for n, pair in pairs])

    def check_masked_access(self) -> None:
        """A mask decides which bytes are touched, and so which can fault."""
        if self.is_masked and self.memory is not None:
            widest = max(MAX_BYTES << self.instruction.op_code().l, self.span)
            lane = MemorySizeExt.element_size(self.instruction.memory_size)
            self.g.check(Check.ADDRESS, self.mask(min(widest // max(lane, 1), 64)))


def _chunks(size: int) -> list[tuple[int, int]]:
    return [(start, min(size - start, MAX_BYTES)) for start in range(0, size, MAX_BYTES)]
