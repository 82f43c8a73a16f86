"""Disassembling instructions, and classifying them by their effect on timing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import capstone


class Role(Enum):
    PLAIN = auto()
    JUMP = auto()
    BRANCH = auto()  # a conditional jump
    INDIRECT_JUMP = auto()  # returns among them
    CALL = auto()
    DIVISION = auto()  # and floating-point square roots, which share the divider
    MASKED_BITS = auto()  # PDEP and PEXT, whose time on some CPUs depends on their mask
    PREFETCH = auto()  # and whatever else moves a line of the cache without a load or store


class Instruction(NamedTuple):
    address: int
    size: int
    mnemonic: str
    operands: str
    role: Role
    is_relative: bool = False  # Capstone shows RISC-V's targets as distances

    def __str__(self) -> str:
        return f"{self.mnemonic} {self.operands}".strip()

    @property
    def target(self) -> int | None:
        """Where a direct jump, branch or call goes."""
        last = re.search(r"(?:^|, )#?(-?(?:0x[0-9a-f]+|\d+))$", self.operands)
        if not last or self.role not in (Role.JUMP, Role.BRANCH, Role.CALL):
            return None
        return int(last[1], 0) + (self.address if self.is_relative else 0)


# What compilers call where the CPU cannot divide: __udivti3, __aeabi_uidivmod and so on.
DIVISION_HELPER = re.compile(
    r"__(u?(div|mod|divmod)[sdt]i[34]|div[sdt]f3|aeabi_(u?[il]div(mod)?|[fd]div))(@.*)?"
)


@dataclass(frozen=True)
class _InstructionSet:
    capstone: tuple[int, int]
    roles: dict[Role, str]  # patterns for the start of an instruction's text; the first wins


_X86 = {
    Role.CALL: r"(\w+ )?call ",
    Role.INDIRECT_JUMP: r"(\w+ )?(ret|jmp (?!0x))",
    Role.JUMP: r"(bnd )?jmp",
    Role.BRANCH: r"(bnd )?j|loop",
    Role.DIVISION: r"f?i?div|vdiv|[fv]?sqrt",
    Role.MASKED_BITS: r"pdep |pext ",
    Role.PREFETCH: r"prefetch|clflush|clwb",
}
_IF = r"(eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?(\.w)?"
_ARM = {
    Role.CALL: rf"blx?{_IF} ",
    Role.INDIRECT_JUMP: rf"bx|tb[bh] |(pop|ldm).*\bpc\}}|(ldr|mov|add){_IF} pc,",
    Role.JUMP: r"b(\.w)? ",
    Role.BRANCH: rf"b{_IF} |cbn?z ",
    Role.PREFETCH: r"pl[di]",
    Role.DIVISION: r"[usv]div|vsqrt",
}
_RISCV = {
    Role.INDIRECT_JUMP: r"ret|(c\.)?jr |jalr zero,",
    Role.CALL: r"(c\.)?jalr? ",
    Role.JUMP: r"(c\.)?j ",
    Role.BRANCH: r"(c\.)?b(eq|ne|lt|ge|gt|le)[uz]? ",
    Role.PREFETCH: r"ori zero, ",
    Role.DIVISION: r"f?div|rem|fsqrt",
}
_SETS = {
    "x86_64": _InstructionSet((capstone.CS_ARCH_X86, capstone.CS_MODE_64), _X86),
    "i386": _InstructionSet((capstone.CS_ARCH_X86, capstone.CS_MODE_32), _X86),
    "arm": _InstructionSet((capstone.CS_ARCH_ARM, capstone.CS_MODE_ARM), _ARM),
    "thumb": _InstructionSet((capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB), _ARM),
    "aarch64": _InstructionSet(
        (capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM),
        {
            Role.CALL: r"bl |blr",
            Role.INDIRECT_JUMP: r"ret|br(a[ab]z?)? ",
            Role.JUMP: r"b ",
            Role.BRANCH: r"b\.|[ct]bn?z ",
            Role.PREFETCH: r"prfu?m |[di]c ",
            Role.DIVISION: r"[usf]div|fsqrt",
        },
    ),
    "riscv64": _InstructionSet(
        (capstone.CS_ARCH_RISCV, capstone.CS_MODE_RISCV64 | capstone.CS_MODE_RISCVC), _RISCV
    ),
    "riscv32": _InstructionSet(
        (capstone.CS_ARCH_RISCV, capstone.CS_MODE_RISCV32 | capstone.CS_MODE_RISCVC), _RISCV
    ),
}


class Disassembler:
    """Decodes x86_64, i386, aarch64, arm, thumb, riscv64 or riscv32. It is not thread-safe."""

    def __init__(self, instruction_set: str) -> None:
        chosen = _SETS[instruction_set]
        self._engine = capstone.Cs(*chosen.capstone)
        self._engine.skipdata = True
        self._is_relative = instruction_set.startswith("riscv")
        self._roles = re.compile(
            "|".join(f"(?P<{role.name}>{pattern})" for role, pattern in chosen.roles.items())
        )

    def read(self, code: bytes, address: int, count: int = 0) -> Iterator[Instruction]:
        """Yield `count` instructions, or all. What cannot be read comes out as `.byte`."""
        for start, size, mnemonic, operands in self._engine.disasm_lite(code, address, count):
            match = self._roles.match(f"{mnemonic} {operands}")
            role = Role[match.lastgroup] if match and match.lastgroup else Role.PLAIN
            yield Instruction(start, size, mnemonic, operands, role, self._is_relative)
