"""Tracks the x86 flags. A carry stays in CF or OF until the flag is reused, or it is read as a
word.
"""

from ...ir.words import Source, Word
from .machine import Machine, low_half

CARRY, OVERFLOW = "c", "o"  # as in cmovc and cmovo


class Flags:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.holds: dict[str, Source] = {}  # a carry, or 0 for a flag known to be clear
        self.tested: Source | None = None  # the bit of which ZF is the complement

    def holding(self, source: Source) -> str | None:
        return next((f for f, held in self.holds.items() if held == source and source != 0), None)

    def is_busy(self, flag: str) -> bool:
        """Whether it holds a carry that this step or a later one needs."""
        held = self.holds.get(flag, 0)
        return held != 0 and bool(self.machine.uses[held])

    def is_clear(self, flag: str) -> bool:
        return self.holds.get(flag) == 0

    def to_register(self, source: Source) -> None:
        """Move a carry out of its flag, if that is where it is."""
        flag = self.holding(source)
        if flag and isinstance(source, Word):
            machine = self.machine
            register = machine.allocate()
            machine.copy(0, register)
            machine.emit(f"cmov{flag}", machine.operand(1), register)
            machine.define(source, register)
            del self.holds[flag]

    def clobber(self, consumed: Source = 0) -> None:
        """Prepare for an instruction that overwrites every flag, and reads `consumed` from one."""
        for flag, held in list(self.holds.items()):
            if self.machine.needed_later(held) if held == consumed else self.is_busy(flag):
                self.to_register(held)
        self.holds.clear()
        self.tested = None

    def clear(self) -> None:
        self.clobber()
        scratch = self.machine.scratch()
        self.machine.emit("xor", low_half(scratch), low_half(scratch))
        self.holds = {CARRY: 0, OVERFLOW: 0}

    def to_carry(self, source: Source) -> None:
        """Put a bit in CF, wherever it is now."""
        self.to_register(source)
        self.clobber()
        self.machine.emit("btq", "$0", self.machine.readable(source))
        self.holds = {}

    def condition(self, bit: Source) -> str:
        """The condition code that holds just when the bit is 1."""
        if flag := self.holding(bit):
            return flag
        if self.tested != bit:
            self.clobber()
            self.machine.emit("testq", "$1", self.machine.operand(bit))
            self.tested = bit
        return "nz"
