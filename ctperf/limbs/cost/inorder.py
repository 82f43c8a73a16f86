"""A small model of an in-order RISC-V core.

Instructions issue in program order. One waits until its operands are ready, until the cycle has a
free slot, and until its unit is free: the multiplier and the memory port each take one instruction
a cycle. Every access hits the cache; fetching, calls and stores cost no more than their slot.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_REGISTER = re.compile(r"(?<![\w.%])(?:[ast]\d+|ra|sp|gp|tp|fp)\b")
_LOAD = re.compile(r"l[bhwd]u?")
_STORE = re.compile(r"s[bhwd]")


@dataclass(frozen=True)
class InOrder:
    """An in-order core's issue width and latencies. The defaults describe the SiFive U74."""

    width: int = 2
    multiply_latency: int = 3
    load_latency: int = 3

    name = "in-order"

    def cycles(self, instructions: Sequence[str]) -> float:
        """Return the cycles that one pass through the instructions takes, after another."""
        issued = list(self.schedule([*instructions, *instructions]))
        return float(issued[-1] - issued[len(instructions) - 1]) if instructions else 0.0

    def schedule(self, instructions: Sequence[str]) -> Iterator[int]:
        """The cycle in which each instruction issues."""
        ready: dict[str, int] = {}  # when each register and each unit can next be used
        cycle = slots = 0
        for line in instructions:
            mnemonic, _, operands = line.partition(" ")
            needed = _REGISTER.findall(operands)
            unit, latency = self._unit(mnemonic)
            writes = needed and latency and not operands.startswith("zero")
            written = needed.pop(0) if writes else None
            earliest = max(ready.get(name, 0) for name in (unit, *needed))
            if earliest > cycle or slots == self.width:
                cycle, slots = max(earliest, cycle + 1), 0
            slots += 1
            if unit:
                ready[unit] = cycle + 1
            if written:
                ready[written] = cycle + latency
            yield cycle

    def _unit(self, mnemonic: str) -> tuple[str, int]:
        """Return an instruction's unit ("" if any will do) and its latency (0 if no result)."""
        if mnemonic.startswith("mul"):
            return "multiplier", self.multiply_latency
        if _LOAD.fullmatch(mnemonic):
            return "memory", self.load_latency
        if _STORE.fullmatch(mnemonic):
            return "memory", 0
        is_branch = re.fullmatch(r"b(eq|ne|lt|ge|gt|le)[uz]?", mnemonic)
        return "", 0 if is_branch else 1
